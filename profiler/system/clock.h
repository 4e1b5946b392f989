/* Clocks, in microseconds. They are the system's own, even where a library such as libfaketime
 * fakes the program's. All may be read in a signal handler and in a forked child. */
#ifndef PROFPYTHON_SYSTEM_CLOCK_H
#define PROFPYTHON_SYSTEM_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

enum {
  NS_PER_US = 1000,
  US_PER_MS = 1000,
  US_PER_S = 1000000,
};

/* Has the same origin in every process of a machine. Usually needs no system call. */
uint64_t clock_monotonic_us(void);
uint64_t clock_unix_us(void);
uint64_t clock_process_cpu_us(void);
uint64_t clock_thread_cpu_us(void);

/* `limit_us` is on the monotonic clock, or 0 for no limit. */
static inline bool clock_has_reached(uint64_t limit_us) {
  return limit_us != 0 && clock_monotonic_us() >= limit_us;
}

/* The CPU time of the descendants that have ended and been waited for. */
uint64_t clock_children_cpu_us(void);

/* A signal may end it early. */
void clock_sleep_us(uint64_t duration_us);

#endif
