/* Measures what an observation costs the thread that makes it. May run in a signal handler. */
#ifndef PROFPYTHON_SOURCES_OWN_COST_H
#define PROFPYTHON_SOURCES_OWN_COST_H

#include "profiler/system/clock.h"
#include "runtime/accounting/observation.h"

enum {
  OWN_COST_USUAL_US = 100
};

/* The monotonic clock is the cheaper one. But a thread that took longer than usual may have lost
 * its core meanwhile, and only its CPU clock can tell. */
static inline uint64_t own_cost_since(struct clock_reading start) {
  uint64_t cost_us = clock_monotonic_us() - start.time_us;
  return cost_us > OWN_COST_USUAL_US ? clock_thread_cpu_us() - start.cpu_us : cost_us;
}

static inline struct clock_reading own_cost_clocks(void) {
  return (struct clock_reading){.cpu_us = clock_thread_cpu_us(), .time_us = clock_monotonic_us()};
}

#endif
