/* Spares a process the cost of sampling while its run is paused.
 *
 * At rest, timers take no samples and timed calls are not reported. Polls come once a second, which
 * keeps the stacks view and the search for hangs working. A pool's workers still glance at their
 * tasks, since one that reaches over the edge of a pause is reported whole. Accounts are settled on
 * the way in and out, so readers can cut the rest out exactly. The aggregator announces a pause in
 * the spool, and answers a resume only once every process has left its rest.
 *
 * For the sampler thread, except where noted. */
#ifndef PROFPYTHON_SAMPLER_REST_H
#define PROFPYTHON_SAMPLER_REST_H

#include "profiler/system/spool.h"
#include "runtime/sources/wait_source.h"

/* Starts zeroed but for `waits`. */
struct rest {
  struct wait_source *waits;
  struct spool *_Atomic spool; /* NULL unless the process is at rest. */
  unsigned pause;              /* The latest that was seen, */
  uint64_t seen_us;            /* and when it first was. */
  uint64_t polled_us;
};

/* Whether the process should be at rest now. `spool` may be NULL. */
bool rest_is_wanted(struct rest *rest, const struct spool *spool);

/* Does nothing if the pause has just ended. */
void rest_begin(struct rest *rest, struct spool *spool);

/* Must come before the spool is released, and before the sampler thread ends. */
void rest_end(struct rest *rest);

/* For any thread, perhaps in a signal handler. */
static inline bool rest_is_on(const struct rest *rest) {
  return rest->spool != NULL;
}

/* Whether the present round may poll. */
bool rest_allows_polls(struct rest *rest);

/* Sleeps as wait_word_wait does, and also ends with the pause. */
void rest_sleep(const struct rest *rest, atomic_uint *word, unsigned value, uint64_t deadline_us);

/* For any thread that has changed that word, perhaps in a signal handler. */
void rest_interrupt_sleep(const struct rest *rest, atomic_uint *word);

#endif
