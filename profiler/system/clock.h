/* Clocks, in microseconds. All may be read in a signal handler. */
#ifndef PROFPYTHON_SYSTEM_CLOCK_H
#define PROFPYTHON_SYSTEM_CLOCK_H

#include <stdint.h>

enum {
  NS_PER_US = 1000,
  US_PER_MS = 1000,
  US_PER_S = 1000000,
};

/* Has the same origin in every process of a machine. */
uint64_t clock_monotonic_us(void);
uint64_t clock_unix_us(void);
uint64_t clock_process_cpu_us(void);
uint64_t clock_thread_cpu_us(void);

/* Of the descendants that have ended and been waited for. */
uint64_t clock_children_cpu_us(void);

#endif
