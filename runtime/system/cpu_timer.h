/* A timer on each thread's CPU clock, which interrupts that thread while it runs, and never while
 * it waits. Timers are named by the thread's slot.
 *
 * If the program takes or blocks the timers' signal they give way, and are armed no more. */
#ifndef PROFPYTHON_SYSTEM_CPU_TIMER_H
#define PROFPYTHON_SYSTEM_CPU_TIMER_H

#include <stdbool.h>
#include <stdint.h>

#include "runtime/system/interruption.h"

enum {
  CPU_TIMER_MAX_SLOTS = 8192
};

/* Call once. `on_expiry` runs in a signal handler, and returns the CPU time until the next one. */
void cpu_timers_install(uint64_t (*on_expiry)(const struct interruption *), uint64_t interval_us);

/* For the calling thread. It first expires as soon as the system allows. */
void cpu_timer_start(uint32_t slot);
void cpu_timer_stop(void);

bool cpu_timer_is_armed(uint32_t slot);

/* By how much a timer may be late. */
uint64_t cpu_timer_resolution_us(void);

/* Gives way if the program has taken the signal without our seeing it. */
void cpu_timers_check_signal(void);

/* Disarms all, for good. */
void cpu_timers_abandon(void);

/* For a forked child, which inherits no timers. */
void cpu_timers_forget(void);

#endif
