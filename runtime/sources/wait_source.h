/* A thread times its blocking calls, and observes itself on return from those that matter. All of
 * this runs on the thread itself, without the sink's lock, and perhaps in a signal handler. */
#ifndef PROFPYTHON_SOURCES_WAIT_SOURCE_H
#define PROFPYTHON_SOURCES_WAIT_SOURCE_H

#include "runtime/accounting/record_budget.h"
#include "runtime/native/native_sampling.h"
#include "runtime/sink/observation_queue.h"

struct wait_source {
  struct observation_queue *queue;
  struct native_sampling *native;
  uint64_t interval_us;
  atomic_bool is_abandoned; /* No call is timed any more. */
  atomic_bool is_resting;   /* Only calls that a poll has found are reported. */
  struct wait_budget budget;
  struct record_budget *records;
  _Atomic uint64_t *cost_us; /* The source adds what it costs to this. */
};

/* A blocking call in progress. It lives on the caller's stack, and starts zeroed. */
struct blocking_call {
  struct call_site_state site; /* The hook fills these two. */
  struct wait_call made;
  uint64_t began_us;
  uint64_t returned_us; /* 0 unless it is timed. */
  struct counter began_cpu_us;
  /* Once it has been chosen for a report. */
  bool was_found; /* By a poll, which has read its stack. */
  struct clock_reading ended;
  uint64_t waited_us;
  uint64_t brought_us;
};

/* These two enclose the call, and keep errno. If the second returns true, the call is to be
 * reported, and wait_source_finish must follow. */
void wait_source_begin(const struct wait_source *source, struct sampled_thread *thread,
                       struct blocking_call *call);
bool wait_source_end(struct wait_source *source, struct sampled_thread *thread,
                     struct blocking_call *call);

/* Queues an observation of the call. */
void wait_source_observe(struct wait_source *source, struct sampled_thread *thread,
                         const struct blocking_call *call);

/* Pays for all that the thread has done since the call ended. */
void wait_source_finish(struct wait_source *source, struct sampled_thread *thread,
                        const struct blocking_call *call);

/* Queues the wait that the thread's retry loop was, now that this try has succeeded. */
void wait_source_end_retries(struct wait_source *source, struct sampled_thread *thread,
                             const struct failed_try *tried, uint64_t began_us);

/* The call that a thread is in. Any thread may ask this of another. */
struct timed_call wait_source_current_call(const struct sampled_thread *thread);

/* Copies the call that another thread began at that time. False if it has ended. */
bool wait_source_copy_call(const struct sampled_thread *thread, uint64_t began_us,
                           struct wait_call *copy);

#endif
