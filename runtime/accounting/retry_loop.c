#include "runtime/accounting/retry_loop.h"

#include "profiler/system/clock.h"
#include "runtime/accounting/amounts.h"

enum {
  /* Enough to get the GIL back, and to try again. Half of the last sleep is added. */
  LONGEST_TRY_US = 10 * US_PER_MS
};

void retry_loop_start(struct retry_loop *loop) {
  loop->has_tried = false;
  loop->slept_subject = 0;
  loop->latest.subject = 0;
  loop->began_us = 0;
}

void retry_loop_fail(struct retry_loop *loop, struct failed_try failed) {
  loop->latest = failed;
  loop->has_tried = true;
}

void retry_loop_sleep(struct retry_loop *loop, uint64_t now_us, bool is_sure) {
  uint64_t subject = loop->has_tried ? loop->latest.subject : 0;
  bool is_repeated = subject != 0 && subject == loop->slept_subject && now_us <= loop->due_us;
  if (!is_repeated && loop->began_us != 0) {
    loop->given_up_us = loop->woke_us;
    loop->given_up_began_us = loop->began_us;
  }
  loop->sleep_began_us = now_us;
  if (!is_repeated || loop->began_us == 0) {
    loop->began_us = is_repeated || (is_sure && subject != 0) ? now_us : 0;
  }
  loop->has_tried = false;
  loop->slept_subject = subject;
}

void retry_loop_wake(struct retry_loop *loop, uint64_t now_us) {
  loop->woke_us = now_us;
  loop->due_us = now_us + LONGEST_TRY_US + excess(now_us, loop->sleep_began_us) / 2;
}

uint64_t retry_loop_succeed(struct retry_loop *loop, uint64_t now_us) {
  uint64_t began_us = retry_loop_current(loop, 0, now_us);
  retry_loop_start(loop);
  return began_us;
}

uint64_t retry_loop_current(const struct retry_loop *loop, uint64_t call_began_us,
                            uint64_t now_us) {
  uint64_t began_us = loop->began_us;
  bool is_asleep = call_began_us != 0 && call_began_us == loop->sleep_began_us;
  return is_asleep || now_us <= loop->due_us ? began_us : 0;
}

uint64_t retry_loop_given_up_us(const struct retry_loop *loop, uint64_t began_us) {
  if (began_us == loop->began_us) {
    return loop->woke_us;
  }
  return began_us == loop->given_up_began_us ? loop->given_up_us : 0;
}
