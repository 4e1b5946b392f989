/* The summary that the root prints when its program has ended. */
#ifndef PROFPYTHON_REPORT_EXIT_SUMMARY_H
#define PROFPYTHON_REPORT_EXIT_SUMMARY_H

#include <stdbool.h>

enum {
  EXIT_SUMMARY_MAX_SIZE_BYTES = 48 * 1024
};

struct exit_summary_options {
  const char *shown_path; /* For the command that shows more. Empty for a default profile. */
  unsigned columns;
  bool wants_color;
};

/* Reads the profile from the start of `descriptor`, without moving its offset. The root has ended
 * in it, though the run may go on. Returns text that the caller frees, or NULL on failure. Touches
 * no global state, so it may run on any thread. */
char *exit_summary_render(int descriptor, const struct exit_summary_options *options);

#endif
