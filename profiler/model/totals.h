/* Sums over a profile, with nothing folded. Each function takes the id of the one process to count,
 * or PROFILE_ALL_PROCESSES. */
#ifndef PROFPYTHON_MODEL_TOTALS_H
#define PROFPYTHON_MODEL_TOTALS_H

#include "profiler/model/profile.h"

enum {
  PROFILE_ALL_PROCESSES = 0
};

struct overall_totals {
  uint64_t elapsed_us;
  struct time_spent time;
  uint64_t profiled_cpu_us;
  uint64_t not_sampled_cpu_us;     /* Part of that. */
  struct sampling_totals sampling; /* The aggregator's time counts only for all processes. */
};

enum totals_unit {
  TOTALS_BY_FUNCTION,
  TOTALS_BY_LINE,
};

struct code_total {
  uint32_t function;
  uint32_t line; /* 0 in totals by function. */
  struct time_spent self;
  struct time_spent total; /* With callees. Recursion counts once. */
};

struct code_totals {
  struct code_total *items; /* The caller frees them. Most CPU time first. */
  size_t count;
};

static inline bool process_is_chosen(uint32_t id, uint32_t chosen) {
  return chosen == PROFILE_ALL_PROCESSES || id == chosen;
}

struct overall_totals totals_overall(const struct profile *profile, uint32_t process);

/* Samples for each second of CPU time. */
double totals_rate_hz(uint64_t cpu_samples, uint64_t cpu_us);

/* Leaves out what has no time. False if memory ran out. */
bool totals_of_code(const struct profile *profile, uint32_t process, enum totals_unit unit,
                    struct code_totals *totals);

#endif
