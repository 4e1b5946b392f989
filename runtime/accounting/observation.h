/* What a source saw of one thread at one time. Observations are all that the accounting core knows
 * of the world: nothing in this folder reads a clock or makes a system call. They are plain data,
 * so a list of them replays exactly. */
#ifndef PROFPYTHON_ACCOUNTING_OBSERVATION_H
#define PROFPYTHON_ACCOUNTING_OBSERVATION_H

#include "runtime/accounting/context.h"

/* The monotonic clock and the thread's CPU clock, read together. */
struct clock_reading {
  uint64_t time_us;
  uint64_t cpu_us;
};

/* A figure of the kernel's that a source may not have read. */
struct counter {
  bool is_known;
  uint64_t value;
};

/* How much time the kernel's ticks have found the thread running, and how much of it in the kernel.
 * Zero if that was not read. */
struct tick_clocks {
  uint64_t all_ns;
  uint64_t kernel_ns;
};

enum wait_kind {
  WAIT_ORDINARY,
  WAIT_GIL,
  WAIT_KIND_COUNT,
};

/* A timed call is one to a blocking function of the C library that the runtime stands in for. */
struct timed_call {
  uint64_t began_us; /* 0 for no call. */
  enum wait_kind kind;
};

enum observation_kind {
  /* Made by the thread itself. */
  OBSERVED_TIMER,    /* Its CPU timer has interrupted it. */
  OBSERVED_WAIT_END, /* It is returning from a timed call. */
  /* Made by a poll, from outside. */
  OBSERVED_RUNNABLE, /* It is on a core, or waiting for one. */
  OBSERVED_BLOCKED,
};

struct observation {
  enum observation_kind kind;
  struct clock_reading now;
  struct context context; /* Its stack is STACK_NONE if none was read. */
  bool runs_no_python;    /* The stack was read, and the interpreter does not know the thread. */
  bool has_run;           /* Of a poll: its CPU clock has moved since the last one. */
  bool is_on_core;        /* Of a poll: it is running, or was until the poll took its core. */
  struct counter timer_due_us; /* The CPU time at which its timer should fire, if that is armed. */
  struct tick_clocks ticks;
  struct timed_call call; /* The one that it is in, or is returning from. */
  uint64_t
      unreported_us[WAIT_KIND_COUNT]; /* Spent in earlier calls, which a later one will bring. */
  struct counter block_count;         /* Its voluntary context switches. */
  struct counter queued_us;           /* The sum of its waits for a core that have ended. */
  /* Of OBSERVED_TIMER: the CPU time that the timer was set to. */
  uint64_t delay_us;
  /* Of OBSERVED_WAIT_END. */
  uint64_t brought_us;  /* The time of earlier calls that this one stands for. */
  uint64_t call_cpu_us; /* The CPU time that the call used, if that was measured. */
};

static inline bool observation_is_poll(const struct observation *observation) {
  return observation->kind == OBSERVED_RUNNABLE || observation->kind == OBSERVED_BLOCKED;
}

#endif
