/* Finds and reads the profiles that the command line names. */
#ifndef PROFPYTHON_REPORT_COMMAND_INPUT_H
#define PROFPYTHON_REPORT_COMMAND_INPUT_H

#include "profiler/model/profile.h"

enum input_state {
  INPUT_FAILED,
  INPUT_COMPLETE,
  INPUT_RECORDING,
  INPUT_CUT_OFF,
};

/* Merges a file, or the newest profile in a folder, into `profile`. Unless that is complete, it
 * prints one message. */
enum input_state input_read(struct profile *profile, const char *path);

#endif
