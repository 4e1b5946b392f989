/* Finds and reads the profiles that the command line names. */
#ifndef PROFPYTHON_REPORT_COMMAND_INPUT_H
#define PROFPYTHON_REPORT_COMMAND_INPUT_H

#include "profiler/model/profile_reader.h"
#include "profiler/report/buffer.h"

enum input_state {
  INPUT_FAILED,
  INPUT_COMPLETE,
  INPUT_RECORDING,
  INPUT_CUT_OFF,
};

/* Sets `path` to the named file, or to the newest profile in the named folder. Prints a message and
 * gives false on failure. */
bool input_find(const char *name, struct buffer *path);

/* A descriptor, or after a message a negative number. */
int input_open(const char *path);

/* Merges a file into `profile`. Unless the file is complete, it prints one message. */
enum input_state input_read(struct profile *profile, const char *path);

/* `read_error` is libuv's code, and matters only if the file could not be read. */
void input_explain_failure(const char *path, struct profile_outcome outcome, int read_error);

#endif
