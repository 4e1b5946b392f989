/* The part of a profile that a reader keeps. It is set before reading, and the model then holds
 * nothing else, so no report has to know of it. Zeroed, it keeps all. */
#ifndef PROFPYTHON_MODEL_SELECTION_H
#define PROFPYTHON_MODEL_SELECTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct profile_selection {
  const char *label; /* Borrowed, or NULL. Labels inside the one of this name count too. */
  /* These two are borrowed or NULL too. They take narrowing_apply, and `thread` needs the samples.
   */
  const char *thread;
  const char *focus;
  uint64_t from_us;  /* Since the start of the first run that is read. */
  uint64_t until_us; /* The same, or 0 for no end. */
  /* The reader sets these. */
  uint64_t origin_unix_us;
  bool has_found_label;
  bool has_found_thread;
  bool has_found_focus;
};

/* Whether it keeps only some of the samples of any one time. */
static inline bool profile_selection_picks_samples(const struct profile_selection *selection) {
  return selection->label != NULL || selection->thread != NULL || selection->focus != NULL;
}

static inline bool profile_selection_has_span(const struct profile_selection *selection) {
  return selection->from_us != 0 || selection->until_us != 0;
}

#endif
