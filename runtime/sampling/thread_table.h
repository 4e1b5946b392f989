/* The threads being sampled. An entry never moves, and its position is the slot by which the pipe
 * and the timers name the thread. Starts zeroed. Its user serialises access, except where noted. */
#ifndef PROFPYTHON_SAMPLING_THREAD_TABLE_H
#define PROFPYTHON_SAMPLING_THREAD_TABLE_H

#include <stdatomic.h>

#include "runtime/python/thread_state.h"
#include "runtime/sampling/pace.h"
#include "runtime/sampling/thread_account.h"
#include "runtime/system/cpu_timer.h"

enum {
  /* Less time off the CPU than this is not worth finding a place for yet. */
  THREAD_NOTABLE_WAIT_US = 250
};

enum thread_phase {
  THREAD_FREE = 0,
  THREAD_RESERVED, /* About to start. */
  THREAD_LIVE,
  THREAD_ENDED, /* Until that has been sent. */
};

/* What a thread's creator leaves for it. */
struct thread_launch {
  void *(*routine)(void *);
  void *argument;
  size_t stack_size;
};

/* Written by the thread's own signal handler, without the lock. */
struct thread_timing {
  struct thread_state_hint hint;
  struct pace pace;
  _Atomic uint64_t due_cpu_us; /* When the next sample should come. */
  _Atomic uint64_t tick_ns;    /* These three as its last interruption told. */
  _Atomic uint64_t kernel_ns;
  atomic_bool was_in_kernel;
  uint64_t block_count; /* How often it had blocked by this moment: */
  struct thread_moment counted;
};

/* What the sampler thread saw when it last looked. */
struct thread_sighting {
  struct thread_state_hint hint;
  uint64_t time_us;
  uint64_t cpu_ns;
  uint64_t queued_us;
  uint64_t owed_queued_us;            /* The part of that which has not been charged as such. */
  bool waits_for_gil;                 /* When it was last found blocked. */
  uint64_t steady_since_us;           /* Since when it has been running, or blocked in one place. */
  uint64_t busy_since_us;             /* Since when it has not been known to block. */
  bool is_busy;                       /* It had not blocked before its last sample. */
  uint64_t period_us;                 /* Until the next look. */
  uint64_t probed_cpu_us;             /* The CPU clock, when its position was last asked for. */
  bool was_in_kernel;                 /* By that position. */
  uint64_t kernel_ns;                 /* As that position told. */
  struct thread_moment kernel_moment; /* When that was last seen to grow. */
  uint64_t tail_cpu_us;               /* The CPU clock, when it was last sent. */
};

struct sampled_thread {
  enum thread_phase phase;
  uint32_t slot;
  atomic_bool is_leaving; /* It is waiting for the sampler, before an exit or an exec. */
  struct thread_sighting sighting;
  struct thread_account account;
  struct thread_timing timing;
  struct thread_identity identity;
  struct thread_launch launch;
  uint64_t start_us;
};

struct thread_table {
  uint32_t slot_count;    /* None above this is in use. */
  uint32_t first_free;    /* None below this is free. */
  uint32_t running_count; /* Reserved or live. */
  struct sampled_thread threads[CPU_TIMER_MAX_SLOTS];
};

/* NULL if the table is full. */
struct sampled_thread *thread_table_reserve(struct thread_table *table);

void thread_table_release(struct thread_table *table, struct sampled_thread *thread);

#endif
