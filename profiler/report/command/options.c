#include "profiler/report/command/options.h"

#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/report/command/message.h"
#include "profiler/system/profile_file.h"

enum {
  HELP_COLUMN = 24
};

/* An option takes one of a list of choices, or any value, or none. */
struct option {
  const char *name;
  const char *short_name;
  const char *(*choice_at)(size_t index); /* NULL past the last. */
  void (*choose)(struct command_options *options, size_t index);
  const char *value_name;
  bool (*set)(struct command_options *options, const char *value); /* False for a wrong value. */
  size_t flag_offset;
  const char *help;
};

static const char *format_at(size_t index) {
  return report_format_at(index) != NULL ? report_format_at(index)->name : NULL;
}

static const char *view_at(size_t index) {
  static const char *const names[REPORT_VIEW_COUNT + 1] = {
      [REPORT_VIEW_SUMMARY] = "summary",
      [REPORT_VIEW_TREE] = "tree",
      [REPORT_VIEW_LINES] = "lines",
      [REPORT_VIEW_PROCESSES] = "processes",
  };
  return names[index];
}

static const char *metric_at(size_t index) {
  static const char *const names[REPORT_METRIC_COUNT + 1] = {
      [REPORT_METRIC_CPU] = "cpu",     [REPORT_METRIC_WALL] = "wall",
      [REPORT_METRIC_AWAIT] = "await", [REPORT_METRIC_ALLOCATED] = "allocated",
      [REPORT_METRIC_PEAK] = "peak",   [REPORT_METRIC_LIVE] = "live",
  };
  return names[index];
}

static void choose_format(struct command_options *options, size_t index) {
  options->format = report_format_at(index);
}

static void choose_view(struct command_options *options, size_t index) {
  options->report.view = (enum report_view)index;
}

static void choose_metric(struct command_options *options, size_t index) {
  options->report.metric = (enum report_metric)index;
}

static bool set_output(struct command_options *options, const char *value) {
  options->output_path = strcmp(value, "-") != 0 ? value : NULL;
  return true;
}

static bool set_process(struct command_options *options, const char *value) {
  char *end;
  unsigned long long id = strtoull(value, &end, 10);
  options->report.process = (uint32_t)id;
  return value[0] >= '0' && value[0] <= '9' && *end == '\0' && id >= 1 && id <= UINT32_MAX;
}

static const struct option table[] = {
    {.name = "--view",
     .choice_at = view_at,
     .choose = choose_view,
     .help = "What the text shows. Default: summary."},
    {.name = "--metric",
     .choice_at = metric_at,
     .choose = choose_metric,
     .help = "Wall time includes waiting. Default: cpu."},
    {.name = "--process",
     .value_name = "ID",
     .set = set_process,
     .help = "Only this process. --view=processes lists the ids."},
    {.name = "--all-frames",
     .flag_offset = offsetof(struct command_options, report.shows_all_frames),
     .help = "Do not fold library frames and plumbing."},
    {.name = "--format",
     .choice_at = format_at,
     .choose = choose_format,
     .help = "Default: from the name given to -o, else text."},
    {.name = "--output",
     .short_name = "-o",
     .value_name = "FILE",
     .set = set_output,
     .help = "Write the report to a file."},
    {.name = "--help",
     .short_name = "-h",
     .flag_offset = offsetof(struct command_options, wants_help),
     .help = "Show this help."},
    {.name = "--version",
     .flag_offset = offsetof(struct command_options, wants_version),
     .help = "Show the version."},
};

static bool takes_value(const struct option *option) {
  return option->choice_at != NULL || option->set != NULL;
}

static void add_syntax(struct buffer *text, const struct option *option) {
  buffer_format(text, "%s%s", option->name, takes_value(option) ? "=" : "");
  buffer_add_text(text, option->value_name != NULL ? option->value_name : "");
  for (size_t i = 0; option->choice_at != NULL && option->choice_at(i) != NULL; i++) {
    buffer_format(text, "%s%s", i > 0 ? "|" : "", option->choice_at(i));
  }
}

void options_add_help(struct buffer *text) {
  buffer_add_text(text, "usage: " REPORT_COMMAND_NAME " [FILE ...] [options]\n\n"
                        "Shows a profile that profpython recorded. Several files are merged.\n"
                        "A folder stands for the newest profile in it, and the default is "
                        "" PROFILE_DEFAULT_FOLDER "/.\n\n");
  for (size_t i = 0; i < sizeof(table) / sizeof(table[0]); i++) {
    size_t start = text->size;
    buffer_add_text(text, "  ");
    if (table[i].short_name != NULL) {
      buffer_format(text, "%s, ", table[i].short_name);
    }
    add_syntax(text, &table[i]);
    if (text->size - start >= HELP_COLUMN) {
      buffer_add_text(text, "\n");
      start = text->size;
    }
    buffer_add_repeated(text, ' ', HELP_COLUMN - (text->size - start));
    buffer_format(text, "%s\n", table[i].help);
  }
}

/* `value` becomes the one that is attached to the argument, or NULL. */
static const struct option *find_option(const char *argument, const char **value) {
  size_t name_size = argument[1] == '-' ? strcspn(argument, "=") : strlen("-o");
  struct record_bytes name = {argument, name_size};
  *value = argument[name_size] != '\0' ? argument + name_size : NULL;
  if (*value != NULL && **value == '=') {
    ++*value;
  }
  for (size_t i = 0; i < sizeof(table) / sizeof(table[0]); i++) {
    if (bytes_equal(name, table[i].name) ||
        (table[i].short_name != NULL && bytes_equal(name, table[i].short_name))) {
      return &table[i];
    }
  }
  return NULL;
}

static bool apply(const struct option *option, const char *value, struct command_options *options) {
  if (!takes_value(option)) {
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

static void complain_of_value(const struct option *option, const char *value) {
  struct buffer syntax = {0};
  add_syntax(&syntax, option);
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
  const struct option *option = find_option(arguments[0], &value);
  if (option == NULL) {
    message_print("unknown option %s; --help lists the options", arguments[0]);
    return 0;
  }
  int count = 1;
  if (value == NULL && takes_value(option)) {
    value = arguments[count++];
  }
  if (!apply(option, value, options)) {
    complain_of_value(option, value);
    return 0;
  }
  return count;
}

static const struct report_format *format_for_path(const char *path) {
  for (size_t i = 0; path != NULL && report_format_at(i) != NULL; i++) {
    if (bytes_end_with(record_text(path), report_format_at(i)->extension)) {
      return report_format_at(i);
    }
  }
  return report_format_at(0);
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
    options->format = format_for_path(options->output_path);
  }
  return true;
}
