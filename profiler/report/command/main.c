/* profpython-report: reads profiles, and writes a report on them. */
#include <limits.h>
#include <stdlib.h>

#include "profiler/report/command/browser.h"
#include "profiler/report/command/message.h"
#include "profiler/report/command/options.h"
#include "profiler/report/command/output.h"
#include "profiler/report/command/peek.h"
#include "profiler/report/command/progress.h"
#include "profiler/report/command/reading.h"
#include "profiler/report/command/report_file.h"
#include "profiler/report/command/terminal.h"
#include "profiler/report/command/watch.h"
#include "profiler/report/diff/growth.h"
#include "profiler/report/text/phrases.h"

enum exit_status {
  EXIT_DONE,
  EXIT_OVER_LIMIT,
  EXIT_WRONG_USE, /* Also for a file that cannot be read or written. */
};

static const char *variable(const char *name) {
  const char *value = getenv(name);
  return value != NULL ? value : "";
}

static void fit_to_output(struct command_options *options) {
  bool is_on_terminal = options->output_path == NULL && terminal_is_present();
  unsigned long columns = strtoul(variable("COLUMNS"), NULL, 10);
  if (columns > 0 && columns <= UINT_MAX) {
    options->report.columns = (unsigned)columns;
  } else if (is_on_terminal) {
    options->report.columns = terminal_columns();
  }
  options->report.wants_color =
      is_on_terminal && variable("NO_COLOR")[0] == '\0' && strcmp(variable("TERM"), "dumb") != 0;
}

static bool deliver(const char *path, int mode, const struct buffer *output) {
  return output_finish(&(struct output){.path = path, .mode = mode}, output);
}

static bool deliver_to_browser(const char *path, const struct reading *reading,
                               const struct buffer *output) {
  struct buffer chosen = {0};
  if (path == NULL && browser_choose_path(buffer_bytes(&reading->files.paths[0]).data, &chosen)) {
    path = chosen.data;
  }
  bool is_done = path != NULL && deliver(path, reading->report_mode, output);
  if (is_done) {
    browser_open(path);
  }
  buffer_free(&chosen);
  return is_done;
}

/* With a file, a writer may pass on what it has made so far. */
static bool make_report(struct command_options *options, struct reading *reading,
                        struct buffer *output, struct output *file) {
  progress_start();
  bool is_read = reading_load(reading, options);
  if (is_read) {
    progress_begin_step("making the report", 0);
    if (file != NULL) {
      *file = (struct output){.path = options->output_path, .mode = reading->report_mode};
      output->sink = output_sink(file);
    }
    const struct report_format *format = options->format;
    report_writer *write = options->report.base != NULL ? format->compare : format->write;
    output->has_failed |= !write(&reading->profile, &options->report, output);
    output->sink = NULL;
  }
  progress_stop();
  return is_read;
}

static enum exit_status report_on_process(struct command_options *options, struct reading *reading,
                                          struct buffer *output) {
  struct peek peek = {0};
  bool is_made = peek_begin(&peek, options->pid);
  const char *path = buffer_bytes(&peek.path).data;
  reading->is_temporary = peek.folder.size > 0;
  is_made = is_made && input_find_all(&path, 1, &reading->files) &&
            make_report(options, reading, output, NULL);
  peek_end(&peek);
  return is_made && deliver(options->output_path, reading->report_mode, output) ? EXIT_DONE
                                                                                : EXIT_WRONG_USE;
}

static enum exit_status judge_growth(const struct command_options *options,
                                     const struct profile *profile) {
  struct growth growth = growth_of_total(profile, &options->report);
  if (growth_percent(growth) <= options->limit_percent) {
    return EXIT_DONE;
  }
  const char *total = phrase_measure(report_metric_measure(options->report.metric));
  if (growth.base == 0) {
    message_print("%s grew from nothing, which is over any limit", total);
  } else {
    message_print("%s grew by %.1f%%, which is over the limit of %g%%", total,
                  growth_percent(growth), options->limit_percent);
  }
  return EXIT_OVER_LIMIT;
}

static enum exit_status report(struct command_options *options, struct reading *reading,
                               struct buffer *output) {
  if (options->format->is_binary && options->output_path == NULL && terminal_is_present()) {
    message_print("--format=%s is not text; name a file with -o", options->format->name);
    return EXIT_WRONG_USE;
  }
  if (options->pid != 0) {
    return report_on_process(options, reading, output);
  }
  if (!input_find_all(options->paths, options->path_count, &reading->files)) {
    return EXIT_WRONG_USE;
  }
  if (options->wants_live && !watch_run(&reading->files, options)) {
    return EXIT_DONE;
  }
  if (options->wants_live) {
    message_print("the run has ended");
  }
  struct output file;
  if (!make_report(options, reading, output, options->wants_browser ? NULL : &file)) {
    return EXIT_WRONG_USE;
  }
  bool is_done = options->wants_browser ? deliver_to_browser(options->output_path, reading, output)
                                        : output_finish(&file, output);
  if (!is_done) {
    return EXIT_WRONG_USE;
  }
  return options->has_limit ? judge_growth(options, &reading->profile) : EXIT_DONE;
}

static enum exit_status run(struct command_options *options, struct buffer *output) {
  if (options->wants_help) {
    options_add_help(output);
  } else if (options->wants_version) {
    buffer_add_text(output, REPORT_COMMAND_NAME " " PROFPYTHON_VERSION "\n");
  } else {
    fit_to_output(options);
    struct reading reading = {0};
    struct buffer warning = {0};
    options->report.warning = &warning;
    enum exit_status status = report(options, &reading, output);
    if (status != EXIT_WRONG_USE && warning.size > 0) {
      message_print("warning: %s", warning.data);
    }
    options->report.warning = NULL;
    buffer_free(&warning);
    reading_free(&reading);
    return status;
  }
  return deliver(NULL, REPORT_FILE_PUBLIC, output) ? EXIT_DONE : EXIT_WRONG_USE;
}

int main(int argc, char **argv) {
  struct command_options options;
  struct buffer output = {0};
  enum exit_status status =
      options_parse(argc, argv, &options) ? run(&options, &output) : EXIT_WRONG_USE;
  buffer_free(&output);
  options_free(&options);
  return (int)status;
}
