/* Decides from which version of a file a function was compiled. The aggregator reads a file only
 * when a sample names it, and by then it may have been edited, and perhaps reloaded. Generated code
 * may also name a file that it never came from. Where in doubt, a function gets no text. */
#ifndef PROFPYTHON_AGGREGATOR_SOURCE_SOURCE_CHOICE_H
#define PROFPYTHON_AGGREGATOR_SOURCE_SOURCE_CHOICE_H

#include "profiler/aggregator/source/source_store.h"

/* Times are on the monotonic clock. */
struct source_claim {
  uint32_t path; /* From source_store_add_path. */
  uint32_t first_line;
  struct record_bytes name;
  uint64_t fingerprint; /* Differs between most different codes of one name and first line. */
  uint32_t process;
  uint64_t started_us; /* The process has no code from before this. */
  uint64_t seen_us;    /* The code existed by then. 0 if unknown. */
};

/* The fingerprint with which each process has claimed a function of a source. Starts zeroed. */
struct source_choices {
  struct intern_table keys;
  uint64_t *fingerprints;
  size_t capacity;
};

/* The source that has the function's text, or else one without text. It is defined in the profile,
 * with that function. 0 if the store is full. */
uint32_t source_choice_make(struct source_choices *choices, struct source_store *store,
                            const struct source_claim *claim);

void source_choices_free(struct source_choices *choices);

#endif
