#include "profiler/report/exit_summary.h"

#include "profiler/model/reading/profile_reader.h"
#include "profiler/report/descriptor_input.h"
#include "profiler/report/text/text_report.h"

char *exit_summary_render(int descriptor, const struct exit_summary_options *options) {
  struct descriptor_input file = {.descriptor = descriptor};
  struct profile_input input = {.read = descriptor_input_read, .context = &file};
  struct report_options report = {
      .view = REPORT_VIEW_SUMMARY,
      .metric = REPORT_METRIC_CPU,
      .columns = options->columns,
      .wants_color = options->wants_color,
      .is_recording = true,
      .shown_paths = &options->shown_path,
      .shown_path_count = options->shown_path[0] != '\0' ? 1 : 0,
  };
  struct profile profile = {0};
  struct buffer text = {0};
  buffer_add_text(&text, "\n"); /* The program may have left the cursor in the middle of a line. */
  if (profile_read(&profile, input).error != PROFILE_OK ||
      !text_report_write(&profile, &report, &text) || text.size >= EXIT_SUMMARY_MAX_SIZE_BYTES) {
    buffer_free(&text);
  }
  profile_free(&profile);
  return text.data;
}
