/* The threads being sampled. An entry never moves, and its position is the slot by which the pipe
 * and the timers name the thread. Starts zeroed. Its user serialises access, except where noted. */
#ifndef PROFPYTHON_THREADS_THREAD_TABLE_H
#define PROFPYTHON_THREADS_THREAD_TABLE_H

#include <stdatomic.h>

#include "runtime/accounting/pace.h"
#include "runtime/accounting/poll_plan.h"
#include "runtime/accounting/retry_loop.h"
#include "runtime/accounting/wait_filter.h"
#include "runtime/pools/worker.h"
#include "runtime/python/thread_state.h"
#include "runtime/system/cpu_timer.h"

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
struct thread_timer {
  struct thread_state_hint hint;
  struct pace pace;
  _Atomic uint64_t due_cpu_us;  /* When the next sample should come. */
  struct clock_reading counted; /* When it last read how often it had blocked. */
};

/* Shared without the lock between the thread's blocking calls, and whoever holds it. */
struct thread_calls {
  /* The call that it is in. */
  _Atomic uint64_t began_us; /* 0 if there is none, or if it is not timed. */
  atomic_uintptr_t object;   /* The condition variable that it waits on, or 0. */
  atomic_uintptr_t address;  /* Of its struct blocking_call. */
  /* What the sink asks of its calls. */
  _Atomic uint64_t wanted_began_us; /* A poll has found this call, so its end must be reported. */
  atomic_bool is_muted;             /* It runs no Python, so no call needs timing. */
  atomic_bool is_in_step;           /* So the CPU time of its sleeps is to be measured. */
  /* The thread's own. */
  struct wait_filter filter;
  struct retry_loop retries;
  uint64_t block_count; /* These two as of its latest report. */
  uintptr_t waking_function;
  struct clock_reading measured; /* At the end of its latest call that took a notable time. */
  struct thread_state_hint hint;
};

/* The sampler thread's own. */
struct thread_polls {
  struct thread_state_hint hint;
  uint64_t cpu_ns;      /* At the latest poll. */
  uint64_t tail_cpu_us; /* The CPU clock, when it was last sent in a `tail` record. */
};

/* What has been sent of a wait that has not ended. The thread itself may read `began_us`. */
struct open_wait {
  _Atomic uint64_t began_us; /* 0 if there is none. */
  uint64_t hash;             /* Of its latest record. */
  bool is_for_gil;
  uint64_t found_began_us; /* The latest call that a poll has found, */
  uint64_t due_us;         /* and when it is to be described. */
  /* Since when it has been seen to wait for the GIL, while no thread has taken that anew. */
  uint64_t gil_since_us;
  uintptr_t gil_switch_count;
};

struct thread_naming {
  uint64_t began_us;
  struct clock_reading read; /* When its name was last looked for. */
  uint64_t hash;             /* Of the name that was last sent, or 0. */
  bool is_from_python;
  uintptr_t place; /* Where its Thread object points to that name, or 0. */
  unsigned check_count;
};

struct sampled_thread {
  enum thread_phase phase;
  uint32_t slot;
  atomic_bool
      is_leaving; /* It is ending, or about to exit or exec, and may be waiting for the sampler. */
  struct sample dropped; /* The sum of the samples for which the stream had no room. */
  struct poll_plan plan;
  struct thread_polls polls;
  struct thread_account account;
  struct thread_timer timer;
  struct thread_calls calls;
  struct open_wait open_wait;
  struct worker worker;
  struct thread_naming naming;
  struct thread_identity identity;
  struct thread_launch launch;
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

/* For an observation. Needs no lock. */
static inline struct counter sampled_thread_timer_due_us(const struct sampled_thread *thread) {
  return (struct counter){cpu_timer_is_armed(thread->slot), thread->timer.due_cpu_us};
}

#endif
