#include "profiler/report/exit_summary.h"

#include <stdio.h>
#include <stdlib.h>

#include "profiler/model/profile_reader.h"
#include "profiler/model/totals.h"
#include "profiler/report/descriptor_input.h"
#include "profiler/system/clock.h"

char *exit_summary_render(int descriptor, const struct exit_summary_options *options) {
  struct descriptor_input file = {.descriptor = descriptor};
  struct profile_input input = {.read = descriptor_input_read, .context = &file};
  struct profile profile = {0};
  char *text = NULL;
  if (profile_read(&profile, input).error == PROFILE_OK) {
    text = malloc(EXIT_SUMMARY_MAX_SIZE_BYTES);
  }
  if (text != NULL) {
    struct overall_totals totals = totals_overall(&profile, PROFILE_ALL_PROCESSES);
    (void)snprintf(text, EXIT_SUMMARY_MAX_SIZE_BYTES,
                   "profpython: %.2f s wall, %.2f s CPU\nMore: profpython-report %s\n",
                   (double)totals.elapsed_us / US_PER_S, (double)totals.time.cpu_us / US_PER_S,
                   options->shown_path);
  }
  profile_free(&profile);
  return text;
}
