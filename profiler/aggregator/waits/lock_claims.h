/* Which threads hold the locks that processes share, as their watchers have said. A process that is
 * watched from outside cannot mark its locks, so nobody else knows. Starts zeroed. */
#ifndef PROFPYTHON_AGGREGATOR_WAITS_LOCK_CLAIMS_H
#define PROFPYTHON_AGGREGATOR_WAITS_LOCK_CLAIMS_H

#include "profiler/aggregator/waits/blocker_search.h"

struct lock_claim {
  uint64_t key;
  uint64_t slot;
  uint32_t thread; /* Its number in the profile. */
  uint32_t pid;
  uint32_t tid;
};

struct lock_claims {
  struct lock_claim *items;
  size_t count;
  size_t capacity;
};

/* Replaces those of the holder's thread. Its own key is not used. */
void lock_claims_set(struct lock_claims *claims, const struct process_table *processes,
                     struct lock_claim holder, struct record_numbers keys);

/* The answer names nobody unless just one living thread claims the lock. */
void lock_claims_answer(const struct lock_claims *claims, const struct process_table *processes,
                        uint64_t key, struct wait_answer *answer);

void lock_claims_free(struct lock_claims *claims);

#endif
