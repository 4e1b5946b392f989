/* What all kinds of finding are derived from: who the workers were, and what every thread was doing
 * at each moment of the profile's history.
 *
 * Times here are those of a quiet machine. A moment in which the run got half the CPU time that its
 * cores could have given it counts half, so that other programs cause no finding. */
#ifndef PROFPYTHON_REPORT_FINDINGS_STUDY_H
#define PROFPYTHON_REPORT_FINDINGS_STUDY_H

#include "profiler/report/analysis/launches.h"
#include "profiler/report/findings/places.h"

enum part {
  PART_NONE,    /* Does none of the program's work. */
  PART_LEADER,  /* Hands work out, or does it alone. */
  PART_WORKER,  /* Is there to be kept busy. */
  PART_SERVICE, /* A child that is not, such as a manager or a logger. */
  PART_NURSERY, /* Forks workers. */
};

/* Sums over the sightings of a thread or a process. */
struct habits {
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

struct member {
  enum part part;
  struct habits habits;
  double busiest_cpu_us; /* Of a process's threads. */
  uint32_t thread_count; /* Of a process, as far as they were seen. */
};

struct crew {
  struct member *processes; /* Both by id. */
  struct member *threads;
  uint32_t child_count;   /* Of workers and services. */
  uint32_t started_count; /* Of worker processes. */
  uint32_t width;         /* The most workers that were alive at once. */
  bool is_of_threads;
  bool mostly_waits; /* Its tasks need no core, so more workers than cores can be busy. */
  double cores;      /* At least 1. Infinite if the profile does not say. */
};

enum doing {
  DOING_NOTHING,
  DOING_WAIT,         /* A leader waits for its workers. */
  DOING_BLOCKED_TASK, /* A worker's task sleeps, or waits for input. */
  DOING_BLOCKED_START,
  DOING_GIL_WAIT,
  DOING_STOPPED,
  /* The rest runs, or waits for a core. */
  DOING_TASK, /* Also a leader's own work. */
  DOING_LIBRARY,
  DOING_START,
  DOING_SEND,
  DOING_OTHER,
};

/* One thread, from moment `first` up to but without moment `end`. */
struct sighting {
  uint32_t first;
  uint32_t end;
  uint32_t thread;
  uint32_t stack;
  float cpu_share;
  enum doing doing;
  enum part part;
  bool is_python;
  /* Runs beside the tasks, as a heartbeat does. On a busy machine it waits for a core most of the
   * time, so it counts only by its share of one. */
  bool is_background;
};

/* Counts of threads, but for the sums of their shares of a core, which end in _cpu. */
struct moment {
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
  double starting_cpu; /* A blocked one counts in full. */
  double sending;
  double sending_cpu;
  double unprofiled_cpu;
  double weight_us;
  uint32_t width;        /* The most workers alive at once, since there last were none. */
  uint32_t leader_stack; /* Where the leader's main thread is. */
  bool is_awaited;       /* A leader waits for workers. */
  bool has_background;
  bool
      has_stop; /* A signal has stopped a process, so the program is not to blame for idle cores. */
  bool is_seen;
};

struct study {
  const struct profile *profile;
  struct code_index code;
  struct roles roles;
  struct launch *launches; /* By process. */
  struct place *places;    /* By stack. */
  struct crew crew;
  struct sighting *sightings; /* By process. Those of one thread are in time order. */
  size_t sighting_count;
  struct moment *moments;
  uint32_t moment_count;
  double step_us;
  double elapsed_us;
};

/* Borrows the profile, whose history is not empty. Free the study even if memory ran out, which
 * gives false. */
bool study_build(struct study *study, const struct profile *profile);

/* The first moment after this time, or `moment_count`. */
uint32_t study_moment_after(const struct study *study, uint64_t unix_us);

void study_free(struct study *study);

/* The stages of study_build, in order. Each gives false if memory ran out. */
bool crew_find(struct study *study);
bool sightings_find(struct study *study);
bool moments_count(struct study *study);

/* Gives what `crew.cores` holds. `members` are by process, or NULL. False if memory ran out. */
bool cores_count(const struct profile *profile, const struct member *members, double *cores);

/* On a core, or waiting for one. */
static inline bool span_is_running(const struct history_span *span) {
  return span->activity == ACTIVITY_UNKNOWN ? span->cpu_share > 0
                                            : span->activity < ACTIVITY_BLOCKED;
}

static inline double lesser(double one, double other) {
  return one < other ? one : other;
}

static inline double greater(double one, double other) {
  return one > other ? one : other;
}

#endif
