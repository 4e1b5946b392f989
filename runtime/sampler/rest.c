#include "runtime/sampler/rest.h"

#include "profiler/system/clock.h"
#include "runtime/system/wait_word.h"

enum {
  /* A program that pauses in a tight loop would lose more than it gains. */
  LEAST_PAUSE_US = 40 * US_PER_MS,
  POLL_PERIOD_US = US_PER_S,
  LONGEST_SLEEP_US = 400 * US_PER_MS,
};

bool rest_is_wanted(struct rest *rest, const struct spool *spool) {
  unsigned pause = spool != NULL ? spool->pause : 0;
  if (pause != rest->pause) {
    rest->pause = pause;
    rest->seen_us = clock_monotonic_us();
  }
  return pause != 0 && clock_monotonic_us() >= rest->seen_us + LEAST_PAUSE_US;
}

static void set_resting(struct rest *rest, struct spool *spool) {
  rest->spool = spool;
  rest->waits->is_resting = spool != NULL;
}

/* The aggregator ends the pause before it looks at the flag, so one of the two sees the other. */
void rest_begin(struct rest *rest, struct spool *spool) {
  spool->is_resting = true;
  if (spool->pause == rest->pause) {
    rest->polled_us = clock_monotonic_us();
    set_resting(rest, spool);
  } else {
    spool->is_resting = false;
  }
}

void rest_end(struct rest *rest) {
  struct spool *spool = rest->spool;
  if (spool != NULL) {
    set_resting(rest, NULL);
    spool->is_resting = false;
  }
}

bool rest_allows_polls(struct rest *rest) {
  if (!rest_is_on(rest)) {
    return true;
  }
  uint64_t now_us = clock_monotonic_us();
  bool is_due = now_us >= rest->polled_us + POLL_PERIOD_US;
  rest->polled_us = is_due ? now_us : rest->polled_us;
  return is_due;
}

/* A thread can sleep on only one word, and the others must not write to the spool, which may be
 * gone. So a wake-up of theirs that comes just before the sleep is missed. A thread that waits for
 * an answer repeats it. */
void rest_sleep(const struct rest *rest, atomic_uint *word, unsigned value, uint64_t deadline_us) {
  if (!rest_is_on(rest)) {
    wait_word_wait(word, value, deadline_us);
    return;
  }
  deadline_us = smaller(deadline_us, clock_monotonic_us() + LONGEST_SLEEP_US);
  if (*word == value) {
    spool_sleep(rest->spool, rest->pause, deadline_us);
  }
}

void rest_interrupt_sleep(const struct rest *rest, atomic_uint *word) {
  struct spool *spool = rest->spool;
  if (spool != NULL) {
    spool_wake(spool);
  } else {
    wait_word_wake_all(word);
  }
}
