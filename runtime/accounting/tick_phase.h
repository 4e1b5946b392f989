/* Finds out whether work is in step with the kernel's tick.
 *
 * CPU timers fire only on a tick. A loop that wakes at fixed times, such as every 10 ms, meets the
 * ticks at the same few points of its work, or never. It shows itself by waking at the same few
 * phases of the tick, where other wake-ups are spread over all of them. Starts zeroed. */
#ifndef PROFPYTHON_ACCOUNTING_TICK_PHASE_H
#define PROFPYTHON_ACCOUNTING_TICK_PHASE_H

#include <stdbool.h>
#include <stdint.h>

enum {
  TICK_PHASE_HISTORY = 32
};

struct tick_phase {
  uint64_t woke_us; /* The latest wake-up in `phases`. */
  uint64_t count;
  uint8_t phases[TICK_PHASE_HISTORY]; /* A ring. */
  bool is_in_step;
};

/* Notes a wake-up. True if the latest ones are in step with the tick. */
bool tick_phase_note_wake(struct tick_phase *history, uint64_t time_us, uint64_t tick_us);

#endif
