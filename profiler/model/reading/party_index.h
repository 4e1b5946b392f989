/* Finds the model's process and thread for the system's ids, which may be used again within a run.
 * Private to the reader. */
#ifndef PROFPYTHON_MODEL_READING_PARTY_INDEX_H
#define PROFPYTHON_MODEL_READING_PARTY_INDEX_H

#include "profiler/model/profile.h"

struct party_entry;

struct party_index {
  const struct profile *profile;
  struct party_entry *entries;
  size_t count;
};

/* Of the processes from `first_process` on, and their threads. False if memory ran out. */
bool party_index_build(struct party_index *index, const struct profile *profile,
                       uint32_t first_process);

/* Fills in the ids that follow from those that the party has, as they were at this time. A `tid`
 * without a `pid` is one of `own_process`. */
void party_index_complete(const struct party_index *index, uint32_t own_process, uint64_t unix_us,
                          struct wait_party *party);

void party_index_free(struct party_index *index);

#endif
