/* The kernel's CPU clocks for one thread of this process. All may be read in a signal handler. */
#ifndef PROFPYTHON_SYSTEM_LINUX_THREAD_CLOCK_H
#define PROFPYTHON_SYSTEM_LINUX_THREAD_CLOCK_H

#include <stdint.h>
#include <time.h>

enum {
  THREAD_CLOCK_CALLER = 0
}; /* In place of a thread's id. */

/* The numbers are the kernel's. */
enum thread_clock {
  THREAD_CLOCK_TICKS = 4,      /* CPUCLOCK_PROF: the ticks that found the thread running. */
  THREAD_CLOCK_USER_TICKS = 5, /* CPUCLOCK_VIRT: those of them outside the kernel. */
  THREAD_CLOCK_EXACT = 6,      /* CPUCLOCK_SCHED */
};

clockid_t thread_clock_id(uint32_t native_id, enum thread_clock clock);

/* 0 if the thread has ended. */
uint64_t thread_clock_read_ns(uint32_t native_id, enum thread_clock clock);

#endif
