/* A simulated machine for the accounting core: threads that follow scripts, a kernel that counts
 * their time and misbehaves on request, and sources that observe them as the real ones do. The
 * same seed gives the same run, and the true place of every microsecond is known. */
#ifndef PROFPYTHON_TESTS_ACCOUNTING_SCHEDULER_H
#define PROFPYTHON_TESTS_ACCOUNTING_SCHEDULER_H

#include "runtime/accounting/thread_account.h"

enum {
  SCHEDULER_INTERVAL_US = 10000,
  SCHEDULER_TICK_US = 4000,
  SCHEDULER_MAX_THREADS = 400,
  SCHEDULER_MAX_STEPS = 8,
  /* Lines are stack numbers, above the fixed ones. */
  FIRST_LINE = STACK_NATIVE_THREAD + 1,
  LINE_COUNT = FIRST_LINE + SCHEDULER_MAX_STEPS,
};

enum step_kind {
  STEP_END = 0,
  STEP_WORK,
  STEP_SYSTEM_CALL, /* Work in the kernel, during which no signal is delivered. */
  STEP_TIMED_WAIT,
  STEP_UNTIMED_WAIT,   /* One that bypasses the C library. */
  STEP_GIL_WAIT,       /* A timed call. */
  STEP_WAIT_FOR_CLOCK, /* A timed call, until the next multiple of its length. */
};

/* Step n of a script is at line FIRST_LINE + n. */
struct step {
  enum step_kind kind;
  uint64_t length_us;
};

/* So many times a second, for up to so long. */
struct mishap {
  uint64_t per_second;
  uint64_t longest_us;
};

struct scenario {
  struct step script[SCHEDULER_MAX_STEPS]; /* Every thread repeats it. */
  uint64_t length_us;
  unsigned thread_count;   /* 0 stands for 1. */
  unsigned lap_count;      /* After so many a thread ends, and a new one starts. 0 for never. */
  unsigned spread_percent; /* Steps vary in length by up to this much. */
  bool has_no_timer;
  bool has_no_proc;        /* Neither its state nor its time in the run queue can be read. */
  bool is_killed;          /* Nothing is settled at the end. */
  uint64_t report_cost_us; /* As the budget is told. */
  uint64_t longest_wake_delay_us;
  unsigned missed_tick_percent;
  unsigned lost_stack_percent;
  struct mishap preemption;
  uint64_t system_call_delay_us; /* Each system call ends with a wait for a core of up to this. */
  struct mishap steal;           /* Counted as nobody's time. */
  struct mishap stall;           /* Counted as the thread's CPU time, but with no tick. */
  struct mishap stop;
  struct mishap late_sampler;
  struct mishap flush;
  struct mishap renumbering;
  struct mishap fork; /* The run goes on in the child, which has only the first thread. */
};

struct line_times {
  uint64_t cpu_us;
  uint64_t system_us; /* A part of `cpu_us`. */
  uint64_t blocked_us;
  uint64_t gil_us;
  uint64_t core_us;
  uint64_t stopped_us;
};

struct outcome {
  struct line_times truth[LINE_COUNT];
  struct line_times charged[LINE_COUNT];
  struct clock_reading true_total; /* These two are summed over threads. */
  struct clock_reading charged_total;
  uint64_t guessed_us;
  uint64_t sample_count;
  uint64_t round_count;
  uint64_t stack_count; /* That were read by polls and timed calls. */
};

/* Fails the test if the samples of any settled thread differ from its clocks. */
struct outcome scheduler_run(const struct scenario *scenario, uint64_t seed);

#endif
