/* What each thread was doing at its last stack, which profiler/model/last_stack.h defines. */
#ifndef PROFPYTHON_REPORT_STACKS_THREAD_STATES_H
#define PROFPYTHON_REPORT_STACKS_THREAD_STATES_H

#include "profiler/report/analysis/analysis.h"

enum thread_state_kind {
  THREAD_STATE_UNKNOWN, /* It has no sample yet, or had not started. */
  THREAD_STATE_RUNNING,
  THREAD_STATE_WAITING,
  THREAD_STATE_STOPPED,
  THREAD_STATE_ENDED,
};

struct thread_state {
  enum thread_state_kind kind;
  uint64_t length_us; /* Of the wait, or else of its stay at that stack. */
  bool may_be_longer; /* That began before it was watched. */
  /* A stopped thread may be in a wait too. Without a record of it, only the kind and the thread are
   * filled in. */
  bool is_in_wait;
  bool has_record;
  struct profile_wait wait;
};

/* The end of one run: now if any of it goes on, and else that of its main process. */
struct run_ending {
  uint64_t unix_us;
  uint32_t main_process; /* The root, what it became by exec, or the command of --prof-run. */
  bool goes_on;
};

struct thread_states {
  const struct analysis *analysis;
  struct run_ending *endings; /* By run. */
  bool *is_replaced;          /* By process: it has gone on as another program. */
  uint32_t *next_threads;     /* By thread: the next of its process, or 0. */
};

/* Borrows the analysis. Free the states even if memory ran out, which gives false. */
bool thread_states_build(struct thread_states *states, const struct analysis *analysis);

struct thread_state thread_state_of(const struct thread_states *states, uint32_t id);

/* Whether its last state is from clearly before the end of its run. */
bool thread_states_is_early(const struct thread_states *states, uint32_t id);

/* For JSON. */
const char *thread_state_name(enum thread_state_kind kind);

void thread_states_free(struct thread_states *states);

#endif
