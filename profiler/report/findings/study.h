/* What all kinds of finding are derived from: who the workers were, and what every thread was doing
 * in each time bin of the profile's history.
 *
 * Times here are corrected to those of a quiet machine. A time bin in which the run got half the
 * CPU time that its cores could have given it counts half, so that other programs cause no finding.
 */
#ifndef PROFPYTHON_REPORT_FINDINGS_STUDY_H
#define PROFPYTHON_REPORT_FINDINGS_STUDY_H

#include "profiler/report/analysis/launches.h"
#include "profiler/report/analysis/places.h"

/* What a process or a thread does for the parallel work. */
enum work_role {
  ROLE_NONE,        /* Does none of the program's work. */
  ROLE_LEADER,      /* Hands work out, or does it alone. */
  ROLE_WORKER,      /* Runs tasks, and should be kept busy. */
  ROLE_SERVICE,     /* A child that is meant to be mostly idle, such as a manager or a logger. */
  ROLE_FORK_SERVER, /* Forks workers. */
};

/* Sums over the intervals of a thread or a process. */
struct thread_statistics {
  double seen_us;
  double cpu_us;
  double running_us;  /* On a core, or waiting for one. */
  double task_cpu_us; /* Without start-up and plumbing. */
  double python_cpu_us;
  double gil_us;
  bool is_in_child;
  bool is_in_pool;
  bool is_in_service;
};

/* A process or a thread. */
struct participant {
  enum work_role role;
  struct thread_statistics statistics;
  double busiest_cpu_us; /* Of a process's threads. */
  uint32_t thread_count; /* Of a process, as far as they were seen. */
};

/* The role of every process and thread, and what is known of the workers as a whole. */
struct worker_set {
  struct participant *processes; /* Both by id. */
  struct participant *threads;
  uint32_t child_count;   /* Of workers and services. */
  uint32_t started_count; /* Of worker processes. */
  uint32_t width;         /* The most workers that were alive at once. */
  bool is_of_threads;
  bool mostly_waits; /* The tasks need no core, so more workers than cores can be busy. */
  double cores;      /* At least 1. Infinite if the profile does not say. */
};

/* What a thread was doing for the parallel work. */
enum work_state {
  WORK_NOTHING,
  WORK_WAIT,         /* A leader waits for its workers. */
  WORK_BLOCKED_TASK, /* A worker's task sleeps, or waits for input. */
  WORK_BLOCKED_START,
  WORK_GIL_WAIT,
  WORK_STOPPED,
  /* In the states from here on, the thread runs or waits for a core. */
  WORK_TASK, /* Also a leader's own work. */
  WORK_LIBRARY,
  WORK_START,
  WORK_SEND,
  WORK_OTHER,
};

/* One thread's state, from time bin `first` up to but without `end`. */
struct thread_interval {
  uint32_t first;
  uint32_t end;
  uint32_t thread;
  uint32_t stack;
  float cpu_share;
  enum work_state state;
  enum work_role role;
  bool is_python;
  /* Runs beside the tasks, as a heartbeat does. On a busy machine it waits for a core most of the
   * time, so it counts only by its share of one. */
  bool is_background;
};

/* How many threads were in each state in one time bin. A field that ends in _cpu sums those
 * threads' shares of a core instead. */
struct time_bin {
  double running;
  double running_cpu;
  double tasks; /* Running, with the library threads that work for them. */
  double library;
  double blocked_tasks;
  double busy_workers; /* In a task, running or not. */
  double running_workers;
  double running_workers_cpu;
  double leaders; /* In work of their own. */
  double gil_waiters;
  double starting;
  double starting_cpu; /* A thread that is blocked while it starts counts as a whole core. */
  double sending;
  double sending_cpu;
  double unprofiled_cpu;
  double weight_us;      /* How long the bin counts. */
  uint32_t width;        /* The most workers alive at once, since the last time that none was. */
  uint32_t leader_stack; /* Where the leader's main thread is. */
  bool is_awaited;       /* A leader waits for workers. */
  bool has_background;
  bool has_stop; /* A signal has stopped a process. Such a bin does not count. */
  bool is_seen;
};

struct study {
  const struct profile *profile;
  struct code_index code;
  struct roles roles;
  struct launch *launches; /* By process. */
  struct place *places;    /* By stack. */
  struct worker_set workers;
  struct thread_interval *intervals; /* By process. Those of one thread are in time order. */
  size_t interval_count;
  struct time_bin *bins;
  uint32_t bin_count;
  double step_us;
  double elapsed_us;
};

/* Borrows the profile, whose history is not empty. Free the study even if memory ran out, which
 * gives false. */
bool study_build(struct study *study, const struct profile *profile);

/* The first time bin after this time, or `bin_count`. */
uint32_t study_bin_after(const struct study *study, uint64_t unix_us);

void study_free(struct study *study);

/* The stages of study_build, in order. Each gives false if memory ran out. */
bool workers_find(struct study *study);
bool thread_intervals_find(struct study *study);
bool time_bins_count(struct study *study);

/* A part of workers_find. Makes leaders of the children that are steps of a serial program. */
bool serial_steps_find(struct study *study);

/* On a core, or waiting for one. */
static inline bool span_is_running(const struct history_span *span) {
  return span->activity == ACTIVITY_UNKNOWN ? span->cpu_share > 0
                                            : !activity_is_waiting(span->activity);
}

static inline double lesser(double one, double other) {
  return one < other ? one : other;
}

static inline double greater(double one, double other) {
  return one > other ? one : other;
}

#endif
