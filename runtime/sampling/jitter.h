/* Keeps samples from falling into step with a program that is periodic itself. */
#ifndef PROFPYTHON_SAMPLING_JITTER_H
#define PROFPYTHON_SAMPLING_JITTER_H

#include "profiler/format/hash.h"

/* Between 0.8 and 1.2 times `period_us`. Any reading of a clock serves as `seed`. */
static inline uint64_t jitter(uint64_t period_us, uint64_t seed) {
  return period_us * 8 / 10 + hash_add(0, seed) % (period_us * 4 / 10 + 1);
}

#endif
