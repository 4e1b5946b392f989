#include "profiler/report/command/options.h"

#include <stdlib.h>
#include <uv.h>

#include "profiler/model/bytes.h"
#include "profiler/model/narrowing.h"
#include "profiler/model/totals.h"
#include "profiler/project/project.h"
#include "profiler/report/command/message.h"
#include "profiler/report/command/option_table.h"
#include "profiler/system/profile_file.h"

#define BROWSER_FORMAT "html"

enum {
  HELP_COLUMN = 24
};

void options_add_help(struct buffer *text) {
  buffer_add_text(text, "usage: " REPORT_COMMAND_NAME " [FILE ...] [options]\n\n"
                        "Shows a profile that profpython recorded. Several files are merged.\n"
                        "A folder stands for the newest profile in it, and the default is "
                        "" PROFILE_DEFAULT_FOLDER "/.\n\n");
  const struct command_option *option;
  for (size_t i = 0; (option = command_option_at(i)) != NULL; i++) {
    size_t start = text->size;
    buffer_add_text(text, "  ");
    if (option->short_name != NULL) {
      buffer_format(text, "%s, ", option->short_name);
    }
    command_option_add_syntax(text, option);
    if (text->size - start >= HELP_COLUMN) {
      buffer_add_text(text, "\n");
      start = text->size;
    }
    buffer_add_repeated(text, ' ', HELP_COLUMN - (text->size - start));
    buffer_format(text, "%s\n", option->help);
  }
}

/* `value` becomes the one that is attached to the argument, or NULL. */
static const struct command_option *find_option(const char *argument, const char **value) {
  size_t name_size = argument[1] == '-' ? strcspn(argument, "=") : strlen("-o");
  struct record_bytes name = {argument, name_size};
  *value = argument[name_size] != '\0' ? argument + name_size : NULL;
  if (*value != NULL && **value == '=') {
    ++*value;
  }
  const struct command_option *option;
  for (size_t i = 0; (option = command_option_at(i)) != NULL; i++) {
    if (bytes_equal(name, option->name) ||
        (option->short_name != NULL && bytes_equal(name, option->short_name))) {
      return option;
    }
  }
  return NULL;
}

static bool apply(const struct command_option *option, const char *value,
                  struct command_options *options) {
  if (!command_option_takes_value(option)) {
    *(bool *)((char *)options + option->flag_offset) = true;
    return value == NULL;
  }
  if (value == NULL || value[0] == '\0') {
    return false;
  }
  for (size_t i = 0; option->choice_at != NULL && option->choice_at(i) != NULL; i++) {
    if (strcmp(value, option->choice_at(i)) == 0) {
      option->choose(options, i);
      return true;
    }
  }
  return option->set != NULL && option->set(options, value);
}

static void complain_of_value(const struct command_option *option, const char *value) {
  struct buffer syntax = {0};
  command_option_add_syntax(&syntax, option);
  if (option->limits != NULL) {
    buffer_format(&syntax, ", %s", option->limits);
  }
  if (value != NULL && value[0] != '\0') {
    message_print("wrong value '%s'; use %s", value, buffer_bytes(&syntax).data);
  } else {
    message_print("a value is missing; use %s", buffer_bytes(&syntax).data);
  }
  buffer_free(&syntax);
}

/* Returns the count of arguments taken, which is 0 on wrong use. `arguments` ends with NULL. */
static int take_option(char **arguments, struct command_options *options) {
  const char *value;
  const struct command_option *option = find_option(arguments[0], &value);
  if (option == NULL) {
    message_print("unknown option %s; --help lists the options", arguments[0]);
    return 0;
  }
  int count = 1;
  if (value == NULL && command_option_takes_value(option)) {
    value = arguments[count++];
  }
  if (!apply(option, value, options)) {
    complain_of_value(option, value);
    return 0;
  }
  return count;
}

static const struct report_format *implied_format(const struct command_options *options) {
  if (options->wants_browser) {
    return report_format_named(BROWSER_FORMAT);
  }
  return report_format_for_path(options->output_path != NULL ? options->output_path : "");
}

static bool check_format(const struct command_options *options) {
  const struct report_format *format = options->format;
  enum report_metric metric = options->report.metric;
  if (options->wants_browser && (format == NULL || strcmp(format->name, BROWSER_FORMAT) != 0)) {
    message_print("--open shows only --format=" BROWSER_FORMAT);
  } else if (format->first_refused != 0 && metric >= format->first_refused) {
    message_print("--format=%s cannot carry --metric=%s; pprof and collapsed can", format->name,
                  report_metric_name(metric));
  } else if (options->base_path != NULL && format->compare == NULL) {
    message_print("--format=%s cannot show --diff; text, json and html can", format->name);
  } else if (what_if_is_asked(&options->report.what_if) && !format->shows_prediction) {
    message_print("--format=%s cannot show --what-if; text and json can", format->name);
  } else {
    return true;
  }
  return false;
}

static bool can_compare(enum report_view view) {
  return view == REPORT_VIEW_SUMMARY || view == REPORT_VIEW_TREE || view == REPORT_VIEW_LINES ||
         view == REPORT_VIEW_PROCESSES || view == REPORT_VIEW_LABELS;
}

static const char *find_conflict_with_pid(const struct command_options *options) {
  if (options->path_count > 0) {
    return "--pid shows a running process, and cannot go with a file";
  }
  if (options->report.view != REPORT_VIEW_STACKS ||
      (options->format != report_format_at(0) && options->format != report_format_named("json"))) {
    return "--pid shows only --view=stacks, as text or json; for more, record the process with "
           "profpython --prof-attach=PID";
  }
  if (options->wants_live || options->base_path != NULL || options->has_limit ||
      what_if_is_asked(&options->report.what_if) ||
      profile_selection_has_span(&options->selection)) {
    return "--pid shows one moment, and cannot go with --live, --diff, --fail-over, --what-if, "
           "--since or --until";
  }
  return NULL;
}

/* NULL if the options go together. */
static const char *find_conflict(const struct command_options *options) {
  const struct profile_selection *selection = &options->selection;
  if (options->has_limit && options->base_path == NULL) {
    return "--fail-over needs --diff=BASE";
  }
  if (options->base_path != NULL && !can_compare(options->report.view)) {
    return "this view cannot show --diff; summary, tree, lines, processes and labels can";
  }
  if ((selection->thread != NULL || options->report.view == REPORT_VIEW_THREADS) &&
      options->report.metric > REPORT_METRIC_WALL) {
    return "awaits and memory are not recorded by thread; use --metric=cpu or --metric=wall";
  }
  if (options->wants_live && (options->output_path != NULL || options->base_path != NULL ||
                              options->format != report_format_at(0))) {
    return "--live is text for a terminal, and cannot go with -o, --format, --open or --diff";
  }
  if ((what_if_is_asked(&options->report.what_if) || options->report.view == REPORT_VIEW_PATH) &&
      (options->base_path != NULL || options->wants_live ||
       profile_selection_picks_samples(selection) ||
       options->report.process != PROFILE_ALL_PROCESSES)) {
    return "--what-if and --view=path are about one whole run, and cannot go with --process, "
           "--thread, --label, --focus, --diff or --live";
  }
  if (selection->until_us != 0 && selection->until_us <= selection->from_us) {
    return "--until must be later than --since";
  }
  return NULL;
}

/* The command line goes before the settings of the project. */
static bool read_settings(struct command_options *options) {
  char folder[PROJECT_PATH_SIZE];
  size_t size = sizeof(folder);
  struct project project;
  project_find(&project, uv_cwd(folder, &size) == 0 ? record_text(folder) : record_text(""));
  options->ownership = project.ownership;
  if (project.error[0] != '\0') {
    message_print("%s", project.error);
    return false;
  }
  if (!ownership_add_all(&options->ownership, &options->report.ownership)) {
    message_print("--own and --library have too many names");
    return false;
  }
  return true;
}

static bool check(struct command_options *options) {
  const char *conflict = options->pid != 0 ? find_conflict_with_pid(options) : NULL;
  conflict = conflict != NULL ? conflict : find_conflict(options);
  if (conflict != NULL) {
    message_print("%s", conflict);
    return false;
  }
  return check_format(options) && read_settings(options);
}

bool options_parse(int argc, char **argv, struct command_options *options) {
  *options = (struct command_options){.paths = calloc((size_t)argc + 1, sizeof(*options->paths))};
  if (options->paths == NULL) {
    message_print(MESSAGE_NO_MEMORY);
    return false;
  }
  bool takes_options = true;
  for (int i = 1, count; i < argc; i += count) {
    count = 1;
    if (!takes_options || argv[i][0] != '-' || argv[i][1] == '\0') {
      options->paths[options->path_count++] = argv[i];
    } else if (strcmp(argv[i], "--") == 0) {
      takes_options = false;
    } else {
      count = take_option(argv + i, options);
    }
    if (count == 0) {
      return false;
    }
  }
  if (options->format == NULL) {
    options->format = implied_format(options);
  }
  if (options->pid != 0 && !options->has_view) {
    options->report.view = REPORT_VIEW_STACKS;
  }
  return options->wants_help || options->wants_version || check(options);
}

struct profile options_empty_profile(const struct command_options *options) {
  return (struct profile){
      .selection = options->selection,
      .keeps_samples = options->format->needs_samples || options->selection.thread != NULL ||
                       options->report.view == REPORT_VIEW_THREADS,
  };
}

bool options_apply(const struct command_options *options, struct profile *profile) {
  return ownership_add_all(&profile->ownership, &options->ownership) && narrowing_apply(profile);
}

void options_free(struct command_options *options) {
  ownership_free(&options->ownership);
  ownership_free(&options->report.ownership);
  free(options->paths);
}
