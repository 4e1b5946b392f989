#include "profiler/system/clock.h"

#include <sys/resource.h>

#include "profiler/system/linux/child_end.h"
#include "profiler/system/linux/kernel.h"

static uint64_t read_us(clockid_t clock) {
  struct timespec now = {0};
  (void)kernel_read_clock(clock, &now);
  return (uint64_t)now.tv_sec * US_PER_S + (uint64_t)now.tv_nsec / NS_PER_US;
}

uint64_t clock_monotonic_us(void) {
  return read_us(CLOCK_MONOTONIC);
}

uint64_t clock_unix_us(void) {
  return read_us(CLOCK_REALTIME);
}

uint64_t clock_process_cpu_us(void) {
  return read_us(CLOCK_PROCESS_CPUTIME_ID);
}

uint64_t clock_thread_cpu_us(void) {
  return read_us(CLOCK_THREAD_CPUTIME_ID);
}

uint64_t clock_children_cpu_us(void) {
  struct rusage usage = {0};
  (void)getrusage(RUSAGE_CHILDREN, &usage);
  return rusage_cpu_us(&usage);
}

void clock_sleep_us(uint64_t duration_us) {
  struct timespec duration = kernel_timespec(duration_us);
  (void)kernel_call(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &duration, NULL);
}
