#include "runtime/accounting/tick_phase.h"

#include "runtime/accounting/amounts.h"

enum {
  PHASE_COUNT = 64, /* One bit each. */
  /* Threads that one event wakes follow each other closely, and count as one wake-up. */
  SEPARATE_WAKES_PER_TICK = 16,
  /* Of n random phases about n * n / 128 repeat an earlier one. This many more do so by chance a
   * few times in a thousand. */
  UNLIKELY_REPEATS = 4,
  SQUARE_PER_REPEAT = 112,
};

bool tick_phase_note_wake(struct tick_phase *history, uint64_t time_us, uint64_t tick_us) {
  if (time_us < history->woke_us + tick_us / SEPARATE_WAKES_PER_TICK) {
    return history->is_in_step;
  }
  history->woke_us = time_us;
  history->phases[history->count++ % TICK_PHASE_HISTORY] =
      (uint8_t)(time_us % tick_us * PHASE_COUNT / tick_us);

  uint64_t count = smaller(history->count, TICK_PHASE_HISTORY);
  uint64_t seen = 0;
  uint64_t repeat_count = 0;
  for (uint64_t i = 0; i < count; i++) {
    repeat_count += seen >> history->phases[i] & 1;
    seen |= UINT64_C(1) << history->phases[i];
  }
  history->is_in_step = repeat_count >= UNLIKELY_REPEATS + count * count / SQUARE_PER_REPEAT;
  return history->is_in_step;
}
