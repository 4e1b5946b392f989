/* Chooses the CPU time from one of a thread's timer samples to the next. While samples are costly,
 * as on a very deep stack, it puts them off. Starts zeroed. */
#ifndef PROFPYTHON_ACCOUNTING_PACE_H
#define PROFPYTHON_ACCOUNTING_PACE_H

#include <stdbool.h>

#include "profiler/format/hash.h"
#include "runtime/accounting/amounts.h"

enum {
  PACE_WORK_PER_COST = 50,
  /* So many that one slow page fault does not leave the thread unseen. */
  PACE_AVERAGED_SAMPLES = 16,
  PACE_LEAST_STOLEN_US = 8000,
  PACE_STOLEN_PER_HIGH = 4,
};

struct pace {
  uint64_t recent_cost_us; /* A sum that fades, as if of so many samples. */
  uint64_t high_cost_us;   /* The greatest, which fades as fast. */
  uint64_t delay_us;       /* The CPU time from the last sample to the next. */
};

/* Between 0.8 and 1.2 intervals, so as not to fall into step with a periodic program. The kernel
 * rounds a delay up to whole ticks, and taking a random part of one off keeps the rate. Any reading
 * of a clock serves as `seed`. */
static inline uint64_t pace_usual_delay_us(uint64_t interval_us, uint64_t tick_us, uint64_t seed) {
  uint64_t delay_us = interval_us * 8 / 10 + hash_add(0, seed) % (interval_us * 4 / 10 + 1);
  return excess(delay_us, hash_add(1, seed) % (tick_us + 1));
}

/* A cost far above all recent ones is steal time: a hypervisor held the core back during the
 * sample. If it comes again, it is real. */
static inline bool pace_is_stolen(const struct pace *pace, uint64_t cost_us) {
  return cost_us > PACE_LEAST_STOLEN_US && cost_us > PACE_STOLEN_PER_HIGH * pace->high_cost_us;
}

/* A sample's own cost has no part in the delay after it. It gets half of that time, so costly
 * stacks would be favoured. */
static inline void pace_update(struct pace *pace, uint64_t cost_us, uint64_t usual_delay_us) {
  uint64_t average_us = pace->recent_cost_us / PACE_AVERAGED_SAMPLES;
  pace->delay_us = larger(usual_delay_us, average_us * PACE_WORK_PER_COST);
  pace->recent_cost_us -= average_us;
  pace->recent_cost_us += pace_is_stolen(pace, cost_us) ? average_us : cost_us;
  pace->high_cost_us =
      larger(cost_us, pace->high_cost_us - pace->high_cost_us / PACE_AVERAGED_SAMPLES);
}

#endif
