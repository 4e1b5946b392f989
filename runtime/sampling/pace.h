/* Puts off a thread's samples while they are costly, as on a very deep stack. Starts zeroed. */
#ifndef PROFPYTHON_SAMPLING_PACE_H
#define PROFPYTHON_SAMPLING_PACE_H

#include <stdint.h>

enum {
  PACE_WORK_PER_COST = 50
};

struct pace {
  uint64_t cost_us;  /* Of the last sample. */
  uint64_t delay_us; /* The CPU time from that to the next. */
};

/* One costly sample alone may have met a slow page fault, and must not leave the thread unseen. */
static inline void pace_update(struct pace *pace, uint64_t cost_us, uint64_t usual_delay_us) {
  uint64_t least_us = (cost_us < pace->cost_us ? cost_us : pace->cost_us) * PACE_WORK_PER_COST;
  pace->cost_us = cost_us;
  pace->delay_us = usual_delay_us > least_us ? usual_delay_us : least_us;
}

#endif
