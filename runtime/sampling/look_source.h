/* The second source of samples: the sampler thread looks at the others from outside. It finds where
 * they wait, and samples their CPU time too if their timers cannot. Needs the lock. */
#ifndef PROFPYTHON_SAMPLING_LOOK_SOURCE_H
#define PROFPYTHON_SAMPLING_LOOK_SOURCE_H

#include "runtime/sampling/recording.h"

/* Starts zeroed. */
struct look_source {
  uint32_t next_slot;
  uint64_t paid_until_us; /* Each look pushes this on. Too far ahead, the looks must wait. */
  uintptr_t likely_state; /* Spares each of many new threads a search through all of them. */
  bool may_relax;
  struct raw_stack stack;
};

/* Looks at the threads that are due. Returns the time until the next round. With `may_relax`,
 * threads that never block are looked at less often, and their handlers must keep samples safe. */
uint64_t look_source_run(struct look_source *source, struct recording *recording, bool may_relax);

/* Whether the thread's next look may come as late as was planned. */
bool look_source_can_wait(const struct recording *recording, const struct sampled_thread *thread);

/* Charges every thread's time up to now. */
void look_source_settle(struct look_source *source, struct recording *recording);

/* Tells the aggregator of CPU time that no sample has yet, in case the process is killed. Call it
 * with the ledger empty. */
void look_source_send_tails(struct recording *recording);

#endif
