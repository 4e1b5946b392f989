/* The summary that the root prints when its program has ended. These functions read the profile
 * from `descriptor` without moving its offset. They touch no global state, so they may run on any
 * thread. */
#ifndef PROFPYTHON_REPORT_EXIT_SUMMARY_H
#define PROFPYTHON_REPORT_EXIT_SUMMARY_H

#include <stdbool.h>
#include <stdint.h>

enum {
  EXIT_SUMMARY_MAX_SIZE_BYTES = 48 * 1024,
  EXIT_SUMMARY_STEP_BYTES = 1024 * 1024, /* Less of a profile is not worth reading ahead. */
};

struct exit_summary_options {
  const char *shown_path; /* For the command that shows more. Empty for a default profile. */
  unsigned columns;
  bool wants_color;
};

/* The part of the profile that has been read while the program ran. Zeroed, it is empty. */
struct exit_summary_head {
  struct profile_follower *follower;
  uint64_t size_bytes;
  bool has_given_up; /* It came to take too much memory, or met an error, and is empty for good. */
};

/* Reads on, up to this offset. */
void exit_summary_read_head(struct exit_summary_head *head, int descriptor, uint64_t until_bytes);

/* Reads the rest, and frees the head. The root has ended in the profile, though the run may go on.
 * Returns text that the caller frees, or NULL on failure. */
char *exit_summary_render(struct exit_summary_head head, int descriptor,
                          const struct exit_summary_options *options);

void exit_summary_free_head(struct exit_summary_head head);

#endif
