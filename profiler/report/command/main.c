/* profpython-report: reads profiles, and writes a report on them. */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "profiler/report/command/input.h"
#include "profiler/report/command/message.h"
#include "profiler/report/command/options.h"
#include "profiler/report/command/output.h"
#include "profiler/report/command/terminal.h"
#include "profiler/system/profile_file.h"

enum {
  EXIT_WRONG_USE = 2 /* Also for a file that cannot be read or written. */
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

static bool read_profiles(struct command_options *options, struct profile *profile) {
  options->report.shown_paths = options->paths;
  options->report.shown_path_count = options->path_count;
  for (size_t i = 0; i == 0 || i < options->path_count; i++) {
    const char *path = options->path_count > 0 ? options->paths[i] : PROFILE_DEFAULT_FOLDER;
    enum input_state state = input_read(profile, path);
    if (state == INPUT_FAILED) {
      return false;
    }
    if (state == INPUT_RECORDING) {
      options->report.is_recording = true;
    }
  }
  if (options->report.process > profile->process_count) {
    message_print("no process has the id %" PRIu32 "; --view=processes lists the ids",
                  options->report.process);
    return false;
  }
  return true;
}

static bool add_report(struct command_options *options, struct buffer *output) {
  struct profile profile = {.keeps_samples = options->format->needs_samples};
  bool is_read = read_profiles(options, &profile);
  fit_to_output(options);
  if (is_read && !options->format->write(&profile, &options->report, output)) {
    output->has_failed = true;
  }
  profile_free(&profile);
  return is_read;
}

static bool run(struct command_options *options, struct buffer *output) {
  const char *path = NULL;
  if (options->wants_help) {
    options_add_help(output);
  } else if (options->wants_version) {
    buffer_add_text(output, REPORT_COMMAND_NAME " " PROFPYTHON_VERSION "\n");
  } else if (add_report(options, output)) {
    path = options->output_path;
  } else {
    return false;
  }
  if (output->has_failed) {
    message_print(MESSAGE_NO_MEMORY);
    return false;
  }
  return output_write(path, buffer_bytes(output));
}

int main(int argc, char **argv) {
  struct command_options options;
  struct buffer output = {0};
  bool is_done = options_parse(argc, argv, &options) && run(&options, &output);
  buffer_free(&output);
  free(options.paths);
  return is_done ? EXIT_SUCCESS : EXIT_WRONG_USE;
}
