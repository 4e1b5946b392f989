#include "runtime/system/linux/thread_clock.h"

#include "profiler/system/clock.h"
#include "profiler/system/linux/kernel.h"

enum {
  CLOCK_ID_SHIFT = 3
};

/* As the kernel makes it. pthread_getcpuclockid would read the memory of a thread that may have
 * ended. */
clockid_t thread_clock_id(uint32_t native_id, enum thread_clock clock) {
  return (clockid_t)(~native_id << CLOCK_ID_SHIFT | (uint32_t)clock);
}

uint64_t thread_clock_read_ns(uint32_t native_id, enum thread_clock clock) {
  struct timespec used = {0};
  (void)kernel_read_clock(thread_clock_id(native_id, clock), &used);
  return (uint64_t)used.tv_sec * US_PER_S * NS_PER_US + (uint64_t)used.tv_nsec;
}
