/* Puts off a thread's samples while they are costly, as on a very deep stack. Starts zeroed. */
#ifndef PROFPYTHON_SAMPLING_PACE_H
#define PROFPYTHON_SAMPLING_PACE_H

#include <stdbool.h>
#include <stdint.h>

enum {
  PACE_WORK_PER_COST = 50,
  /* So many that one slow page fault does not leave the thread unseen. */
  PACE_AVERAGED_SAMPLES = 16,
  PACE_LEAST_LEAP_US = 8000,
  PACE_LEAP_PER_HIGH = 4,
};

struct pace {
  uint64_t recent_cost_us; /* A sum that fades, as if of so many samples. */
  uint64_t high_cost_us;   /* The greatest, which fades as fast. */
  uint64_t delay_us;       /* The CPU time from the last sample to the next. */
};

/* A cost far above all recent ones is that of a stalled core. If it comes again, it is real. */
static inline bool pace_is_leap(const struct pace *pace, uint64_t cost_us) {
  return cost_us > PACE_LEAST_LEAP_US && cost_us > PACE_LEAP_PER_HIGH * pace->high_cost_us;
}

/* A sample's own cost has no part in the delay after it. It gets half of that time, so costly
 * stacks would be favoured. */
static inline void pace_update(struct pace *pace, uint64_t cost_us, uint64_t usual_delay_us) {
  uint64_t average_us = pace->recent_cost_us / PACE_AVERAGED_SAMPLES;
  uint64_t least_us = average_us * PACE_WORK_PER_COST;
  pace->delay_us = usual_delay_us > least_us ? usual_delay_us : least_us;
  pace->recent_cost_us -= average_us;
  pace->recent_cost_us += pace_is_leap(pace, cost_us) ? average_us : cost_us;
  uint64_t faded_us = pace->high_cost_us - pace->high_cost_us / PACE_AVERAGED_SAMPLES;
  pace->high_cost_us = cost_us > faded_us ? cost_us : faded_us;
}

#endif
