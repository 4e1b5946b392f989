/* Reads all that the command line names, and checks that it holds what the options ask for. */
#ifndef PROFPYTHON_REPORT_COMMAND_READING_H
#define PROFPYTHON_REPORT_COMMAND_READING_H

#include "profiler/report/command/options.h"

/* Starts zeroed. */
struct reading {
  struct profile profile;
  struct profile base;     /* Empty without --diff. */
  struct buffer last_path; /* Of the files in `profile`. */
};

/* Completes `options->report`, which then borrows from the reading. Prints a message and gives
 * false on failure. */
bool reading_load(struct reading *reading, struct command_options *options);

void reading_free(struct reading *reading);

#endif
