/* A thread times its blocking calls, and observes itself on return from those that matter. All of
 * this runs on the thread itself, without the sink's lock, and perhaps in a signal handler. */
#ifndef PROFPYTHON_SOURCES_WAIT_SOURCE_H
#define PROFPYTHON_SOURCES_WAIT_SOURCE_H

#include "runtime/native/native_sampling.h"
#include "runtime/sink/observation_queue.h"

struct wait_source {
  struct observation_queue *queue;
  struct native_sampling *native;
  uint64_t interval_us;
  uint32_t pid;
  atomic_bool is_abandoned; /* No call is timed any more. */
  struct wait_budget budget;
  _Atomic uint64_t *cost_us; /* It adds what it costs to this. */
};

/* A blocking call in progress. It lives on the caller's stack. */
struct blocking_call {
  struct call_site_state site; /* These two are the hook's to fill. */
  uintptr_t object;            /* The condition variable that it waits on, or 0. */
  uint64_t began_us;
  struct counter began_cpu_us;
};

void wait_source_begin(const struct wait_source *source, struct sampled_thread *thread,
                       struct blocking_call *call);

/* True if it has queued an observation. Keeps errno. */
bool wait_source_end(struct wait_source *source, struct sampled_thread *thread,
                     const struct blocking_call *call);

/* Any thread may ask this of another. */
struct timed_call wait_source_current_call(const struct sampled_thread *thread);

#endif
