/* The stretches of one run's time that count: those in the selection's span, and not paused. Times
 * are Unix times. Zeroed, it takes in all time. */
#ifndef PROFPYTHON_MODEL_TIME_WINDOW_H
#define PROFPYTHON_MODEL_TIME_WINDOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct time_pause {
  uint64_t from_us;
  uint64_t until_us;   /* UINT64_MAX if it does not end. */
  uint64_t earlier_us; /* The length of all pauses before it. */
};

struct time_window {
  uint64_t from_us;
  uint64_t until_us; /* Or 0. */
  struct time_pause *pauses;
  size_t pause_count;
  size_t pause_capacity;
};

static inline bool time_window_is_narrow(const struct time_window *window) {
  return window->from_us != 0 || window->until_us != 0 || window->pause_count > 0;
}

/* A time before the last change is taken as that of the last. False if memory ran out. */
bool time_window_set_paused(struct time_window *window, uint64_t time_us, bool is_paused);

/* The nearest time within the span. */
uint64_t time_window_clamp(const struct time_window *window, uint64_t time_us);

/* The first time from this one on that is not before the span, and not paused. */
uint64_t time_window_next(const struct time_window *window, uint64_t time_us);

/* How much of the time between the two counts. */
uint64_t time_window_overlap_us(const struct time_window *window, uint64_t from_us,
                                uint64_t until_us);

/* The part of `amount` that counts, if it grew evenly between the two times. They may be equal. */
uint64_t time_window_share(const struct time_window *window, uint64_t amount, uint64_t from_us,
                           uint64_t until_us);

void time_window_free(struct time_window *window);

/* amount * part / whole, where `part` is at most `whole`. */
uint64_t time_window_scale(uint64_t amount, uint64_t part, uint64_t whole);

#endif
