/* Records the resident memory of each process of a run, and of them all. Starts zeroed. */
#ifndef PROFPYTHON_AGGREGATOR_MEMORY_RESIDENT_WATCH_H
#define PROFPYTHON_AGGREGATOR_MEMORY_RESIDENT_WATCH_H

#include "profiler/aggregator/memory/resident_sum.h"
#include "profiler/aggregator/processes/process_table.h"

/* What the watch keeps for each process. */
struct process_residence {
  uint32_t pid;
  uint32_t program; /* The one that the rest is about. */
  bool is_gone;
  bool is_fork;
  uint64_t cpu_us; /* At the last reading. */
  uint64_t earlier_bytes;
  uint64_t spike_bytes; /* A high that fell between this poll and the last, or 0. */
  uint64_t written_bytes;
  struct resident_process process;
};

struct resident_watch {
  struct process_residence **polled; /* The processes that the present poll found. */
  size_t polled_count;
  size_t polled_capacity;
  uint64_t polled_us;
  uint64_t total_bytes;
  uint64_t written_bytes;
  uint64_t shared_bytes;
  uint64_t surveyed_us;
  uint64_t survey_cost_us; /* These three describe the last survey. */
  uint64_t surveyed_bytes;
  size_t surveyed_count;
  uint64_t faulted_bytes; /* Of all processes at the last survey, if there was a fork. */
};

enum resident_news {
  RESIDENT_IDLE,
  RESIDENT_BUSY, /* Some process has run. */
  RESIDENT_CHANGED,
};

/* `survey_cost_us` is the part of its CPU time that has a budget of its own. */
enum resident_news resident_watch_poll(struct resident_watch *watch, struct process_table *table,
                                       struct profile_writer *writer, uint64_t *survey_cost_us);

void resident_watch_free(struct resident_watch *watch);

#endif
