/* Where each thread and task is now, or was at the end. The end is the earliest of these:
 *
 * - the end of the selection's span;
 * - the end of the thread, or of its process;
 * - the interruption that led to the end of its process: a SIGINT or SIGTERM that the process or an
 *   ancestor handled, or an ancestor's sudden death. What follows that is only clean-up.
 *
 * Labels, pauses and the start of the span do not apply. */
#ifndef PROFPYTHON_MODEL_LAST_STACK_H
#define PROFPYTHON_MODEL_LAST_STACK_H

#include "profiler/format/record.h"

enum {
  /* An interruption has led to an end, or to the next interruption, that comes within this time. */
  LAST_STACK_CLEAN_UP_US = 10 * 1000 * 1000
};

enum last_phase {
  LAST_PHASE_UNBORN, /* It started only after the end. */
  LAST_PHASE_LIVING,
  LAST_PHASE_ENDED,
};

struct last_stack {
  /* 0 if it was never seen, or waits and runs no Python. Of a thread or process that has ended, the
   * last that was in Python, if there is one. Never a guess. */
  uint32_t stack;
  enum activity activity;
  uint64_t since_unix_us; /* When it came to that stack. */
  uint64_t unix_us;       /* The end. */
  enum last_phase phase;  /* A thread that lasted as long as its process is living. */
};

struct suspended_tasks {
  uint32_t stack; /* 0 outside the focus. */
  uint32_t count;
};

struct suspended_list {
  struct suspended_tasks *items;
  size_t count;
  size_t capacity;
};

struct last_process_state {
  uint64_t unix_us;             /* The end. */
  enum last_phase phase;        /* It is living at an interruption. */
  uint32_t interrupted_process; /* Itself or the ancestor, or 0 if the end is no interruption. */
  uint32_t signal;              /* Which that one handled, or 0 if it died. */
  bool has_exited;              /* It ended in order, and was not killed. */
  bool is_stopped;              /* By a signal, or a debugger. */
  struct suspended_list suspended;
};

struct profile;

/* The wait that this thread was in at the end, or NULL if none is recorded. It may end later. */
const struct profile_wait *last_stack_wait(const struct profile *profile, uint32_t id);

#endif
