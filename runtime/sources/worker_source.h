/* A pool's worker watches its own tasks. It glances at its frames at each timed call, and when its
 * timer expires. Other threads glance now and then, to learn whether they have become workers.
 *
 * All of this runs on the thread itself, without the sink's lock, and perhaps in a signal handler.
 * It keeps errno. */
#ifndef PROFPYTHON_SOURCES_WORKER_SOURCE_H
#define PROFPYTHON_SOURCES_WORKER_SOURCE_H

#include "runtime/pools/job_table.h"
#include "runtime/sink/observation_queue.h"

/* Fill in the first five fields, and leave the rest zeroed. */
struct worker_source {
  struct observation_queue *queue;
  void (*take_in)(bool secures); /* As sampler_take_in. */
  bool (*may_report)(void);      /* False after vfork, and while the caller has the sink's lock. */
  uint64_t tick_us;
  _Atomic uint64_t *cost_us; /* The source adds what it costs to this. */
  struct worker_budget budget;
  struct job_table jobs;
  struct worker_account *accounts[CPU_TIMER_MAX_SLOTS]; /* Each is made when first needed. */
};

/* For a forked child, whose stack may still show its parent's task. */
void worker_source_follow_fork(struct sampled_thread *thread);

/* These two enclose a timed call. */
void worker_source_begin_call(struct worker_source *source, struct sampled_thread *thread,
                              uint64_t began_us);
void worker_source_end_call(struct worker_source *source, struct sampled_thread *thread,
                            uint64_t began_us, uint64_t ended_us);

/* A worker that makes no timed call between its tasks has its timer expire between samples too. The
 * first is for each expiry, and is true if it is one for a sample. The second takes the delay until
 * the next sample, and gives the one until the next expiry. */
bool worker_source_expire(struct worker_source *source, struct sampled_thread *thread);
uint64_t worker_source_plan_expiry(const struct worker_source *source,
                                   struct sampled_thread *thread, uint64_t sample_in_us);

/* The thread, or its process, is ending. */
void worker_source_end(struct worker_source *source, struct sampled_thread *thread);

#endif
