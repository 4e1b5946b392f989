/* Windows cannot interrupt a thread by its CPU clock. No timer is ever armed, which leaves CPU time
 * to the sampler thread. */
#include "runtime/system/cpu_timer.h"

void cpu_timers_install(uint64_t (*on_expiry)(const struct interruption *interruption),
                        uint64_t interval_us) {
  (void)on_expiry;
  (void)interval_us;
}

void cpu_timer_start(uint32_t slot) {
  (void)slot;
}

void cpu_timer_stop(void) {
}

bool cpu_timer_is_armed(uint32_t slot) {
  (void)slot;
  return false;
}

/* By as much the thread's clock may be behind: the scheduler ticks 64 times a second. */
uint64_t cpu_timer_resolution_us(void) {
  static const uint64_t tick_us = 15625;
  return tick_us;
}

void cpu_timers_check_signal(void) {
}

void cpu_timers_abandon(void) {
}

void cpu_timers_forget(void) {
}
