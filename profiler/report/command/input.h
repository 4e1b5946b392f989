/* Finds and reads the profiles that the command line names. */
#ifndef PROFPYTHON_REPORT_COMMAND_INPUT_H
#define PROFPYTHON_REPORT_COMMAND_INPUT_H

#include "profiler/model/profile.h"
#include "profiler/report/buffer.h"

enum input_state {
  INPUT_FAILED,
  INPUT_COMPLETE,
  INPUT_RECORDING,
  INPUT_CUT_OFF,
};

/* Zeroed, it is empty. */
struct input_files {
  struct buffer *paths;
  size_t count;
};

/* Finds a file for each name, or for the default folder if there is none. Free them even on
 * failure, which prints a message and gives false. */
bool input_find_all(const char *const *names, size_t count, struct input_files *files);
void input_files_free(struct input_files *files);

/* Sets `path` to the named file, or to the newest profile in the named folder. Prints a message and
 * gives false on failure. */
bool input_find(const char *name, struct buffer *path);

/* Merges a file into `profile`. On failure it prints one message.
 * `awaits_polls` is as for flush_profile. */
enum input_state input_read(struct profile *profile, const char *path, bool awaits_polls);

#endif
