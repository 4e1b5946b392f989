/* Sums over a profile, with nothing folded. Each function takes the id of the one process to count,
 * or PROFILE_ALL_PROCESSES. */
#ifndef PROFPYTHON_MODEL_TOTALS_H
#define PROFPYTHON_MODEL_TOTALS_H

#include "profiler/model/measure.h"

enum {
  PROFILE_ALL_PROCESSES = 0
};

struct overall_totals {
  uint64_t elapsed_us;
  uint64_t paused_us;           /* Part of that. */
  uint64_t peak_resident_bytes; /* 0 if it was not measured. */
  struct time_spent time;
  uint64_t profiled_cpu_us;        /* All that was sampled, whatever the selection keeps of it. */
  uint64_t not_sampled_cpu_us;     /* Part of `time`. */
  struct sampling_totals sampling; /* The aggregator's time counts only for all processes. */
};

enum totals_unit {
  TOTALS_BY_FUNCTION, /* Native frames are functions like any other. */
  TOTALS_BY_LINE,     /* They have no lines, and count for the innermost Python frame. */
};

struct code_total {
  uint32_t function;
  uint32_t line; /* 0 in totals by function. */
  uint64_t self[MEASURE_COUNT];
  uint64_t total[MEASURE_COUNT]; /* With callees. Recursion counts once. */
  uint64_t leak_bytes_per_s;     /* Its own. */
};

struct code_totals {
  struct code_total *items; /* The caller frees them. Most CPU time first. */
  size_t count;
};

static inline bool process_is_chosen(uint32_t id, uint32_t chosen) {
  return chosen == PROFILE_ALL_PROCESSES || id == chosen;
}

/* Whether the measure is no part of another. */
static inline bool totals_measure_is_whole(enum measure measure) {
  return measure <= MEASURE_WALL || (measure >= MEASURE_AWAIT && measure <= MEASURE_LIVE);
}

struct overall_totals totals_overall(const struct profile *profile, uint32_t process);

uint64_t totals_of_measure(const struct profile *profile, uint32_t process, enum measure measure);

/* Samples for each second of CPU time. */
double totals_rate_hz(uint64_t cpu_samples, uint64_t cpu_us);

bool totals_function_is_native(const struct profile *profile, uint32_t function);

/* Leaves out what has nothing in any measure. False if memory ran out. */
bool totals_of_code(const struct profile *profile, uint32_t process, enum totals_unit unit,
                    struct code_totals *totals);

#endif
