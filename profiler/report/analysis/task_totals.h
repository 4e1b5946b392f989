/* Sums the tasks of pools by function. Where several tasks share a row of the model, each is taken
 * to have lasted their mean. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_TASK_TOTALS_H
#define PROFPYTHON_REPORT_ANALYSIS_TASK_TOTALS_H

#include "profiler/report/analysis/analysis.h"

struct task_total {
  uint32_t function;
  uint32_t worker_count;
  uint32_t submitting_frame; /* As launches_find_submitter gives it, for most of them. Or 0. */
  bool is_estimate;          /* Some were too brief to be seen one by one. */
  uint64_t count;
  uint64_t unfinished_count;
  uint64_t chunk_count; /* How many times a worker got some of them. */
  uint64_t total_us;
  uint64_t min_us;
  uint64_t median_us;
  uint64_t p90_us;
  uint64_t max_us;
  /* From its submission until a worker got it, summed over the `submitted_count` tasks whose
   * submission is known. */
  uint64_t queued_us;
  uint64_t submitted_count;
};

struct task_totals {
  struct task_total *items; /* By total time, the most first. The caller frees them. */
  size_t count;
};

static inline uint64_t task_mean_us(const struct profile_task *task) {
  return task->busy_us / task->count;
}

/* Whether the task's worker is in a process that the report counts. */
bool task_totals_include(const struct analysis *analysis, const struct profile_task *task);

/* False if memory ran out. */
bool task_totals_find(const struct analysis *analysis, struct task_totals *totals);

#endif
