/* Arithmetic on amounts of time, which are unsigned and must not wrap. */
#ifndef PROFPYTHON_ACCOUNTING_AMOUNTS_H
#define PROFPYTHON_ACCOUNTING_AMOUNTS_H

#include <stdint.h>

static inline uint64_t smaller(uint64_t first, uint64_t second) {
  return first < second ? first : second;
}

static inline uint64_t larger(uint64_t first, uint64_t second) {
  return first > second ? first : second;
}

/* By how much `value` is above `base`, or 0. */
static inline uint64_t excess(uint64_t value, uint64_t base) {
  return value > base ? value - base : 0;
}

#endif
