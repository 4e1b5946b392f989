/* Reads all that the command line names, and checks that it holds what the options ask for. */
#ifndef PROFPYTHON_REPORT_COMMAND_READING_H
#define PROFPYTHON_REPORT_COMMAND_READING_H

#include "profiler/report/command/input.h"
#include "profiler/report/command/options.h"

/* Starts zeroed, but for its files and `is_temporary`. */
struct reading {
  struct input_files files;
  struct profile profile;
  struct profile base; /* Empty without --diff. */
  bool awaits_polls;
  bool is_temporary; /* The file was made for this report, so its name and state are no news. */
  int report_mode;   /* Lets nobody read the report who cannot read each of its profiles. */
};

/* Completes `options->report`, which then borrows from the reading. Prints a message and gives
 * false on failure. */
bool reading_load(struct reading *reading, struct command_options *options);

void reading_free(struct reading *reading);

#endif
