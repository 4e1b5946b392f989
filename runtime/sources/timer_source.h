/* A thread's CPU timer has expired, and it observes itself. Both functions run in its signal
 * handler, without the sink's lock. */
#ifndef PROFPYTHON_SOURCES_TIMER_SOURCE_H
#define PROFPYTHON_SOURCES_TIMER_SOURCE_H

#include "runtime/native/native_sampling.h"
#include "runtime/sink/observation_queue.h"

struct timer_source {
  struct observation_queue *queue;
  struct native_sampling *native;
  uint64_t interval_us;
  _Atomic uint64_t *cost_us; /* The source adds what it costs to this. */
};

/* Queues an observation. Returns its clock reading. */
struct clock_reading timer_source_observe(struct timer_source *source,
                                          struct sampled_thread *thread,
                                          const struct interruption *interruption);

/* Counts the handler's cost since `start`. Returns the CPU time until the next sample. */
uint64_t timer_source_finish(struct timer_source *source, struct sampled_thread *thread,
                             struct clock_reading start);

#endif
