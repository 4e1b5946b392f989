/* What a thread knows of itself as a pool's worker. Starts zeroed. */
#ifndef PROFPYTHON_POOLS_WORKER_H
#define PROFPYTHON_POOLS_WORKER_H

#include "runtime/pools/pool_reader.h"

/* Why a glance wants code looked up. Each has a budget, so that none starves another. */
enum lookup_reason {
  LOOKUP_NEAR_LOOP,
  LOOKUP_NEAR_TOP,
  LOOKUP_ANYWHERE,
  LOOKUP_REASON_COUNT,
};

struct worker {
  /* The thread's own, which its signal handlers use too. */
  volatile bool is_glancing;
  bool has_pipe; /* So it makes a timed call before and after each task. */
  uint64_t pool;
  uint64_t covered_began_us; /* The timed call at whose start it last saw its state. */
  uint64_t cleared_us; /* When a glance last knew all its frames, and found no loop among them. */
  uint64_t next_glance_us;
  uint64_t next_walk_us; /* Until then, glances are quick ones. */
  uint64_t lookups_paid_until_us[LOOKUP_REASON_COUNT];
  uint64_t sample_in_us; /* The CPU time from the timer's next expiry to the next sample. */
  struct worker_frames frames;
  uint64_t glanced_us;            /* The last time at which it was no worker. */
  struct worker_account *account; /* NULL until it is one. */
  /* The sink's. */
  bool is_announced;
};

/* What a worker hands to the sink. */
struct worker_report {
  uint64_t pool;
  struct task_function function;
  size_t row_count;
  struct record_task rows[WORKER_MAX_ROWS];
};

#endif
