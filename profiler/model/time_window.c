#include "profiler/model/time_window.h"

#include <stdlib.h>

#include "profiler/containers/array.h"

#define NOT_RESUMED UINT64_MAX

bool time_window_set_paused(struct time_window *window, uint64_t time_us, bool is_paused) {
  struct time_pause *last =
      window->pause_count > 0 ? &window->pauses[window->pause_count - 1] : NULL;
  if (last != NULL && last->until_us == NOT_RESUMED) {
    if (!is_paused) {
      last->until_us = time_us > last->from_us ? time_us : last->from_us;
    }
    return true;
  }
  if (!is_paused) {
    return true;
  }
  struct time_pause pause = {.from_us = time_us, .until_us = NOT_RESUMED};
  if (last != NULL) {
    pause.from_us = time_us > last->until_us ? time_us : last->until_us;
    pause.earlier_us = last->earlier_us + last->until_us - last->from_us;
  }
  if (!array_reserve(&window->pauses, &window->pause_capacity, window->pause_count + 1,
                     sizeof(pause))) {
    return false;
  }
  window->pauses[window->pause_count++] = pause;
  return true;
}

uint64_t time_window_clamp(const struct time_window *window, uint64_t time_us) {
  if (window->until_us != 0 && time_us > window->until_us) {
    time_us = window->until_us;
  }
  return time_us > window->from_us ? time_us : window->from_us;
}

/* The last one that has begun by then, or NULL. */
static const struct time_pause *find_pause(const struct time_window *window, uint64_t time_us) {
  size_t low = 0;
  size_t high = window->pause_count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (window->pauses[middle].from_us <= time_us) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low > 0 ? &window->pauses[low - 1] : NULL;
}

uint64_t time_window_next(const struct time_window *window, uint64_t time_us) {
  time_us = time_us > window->from_us ? time_us : window->from_us;
  const struct time_pause *pause = find_pause(window, time_us);
  return pause != NULL && pause->until_us > time_us ? pause->until_us : time_us;
}

static uint64_t unpaused_before_us(const struct time_window *window, uint64_t time_us) {
  const struct time_pause *pause = find_pause(window, time_us);
  if (pause == NULL) {
    return time_us;
  }
  return pause->from_us - pause->earlier_us +
         (time_us > pause->until_us ? time_us - pause->until_us : 0);
}

uint64_t time_window_overlap_us(const struct time_window *window, uint64_t from_us,
                                uint64_t until_us) {
  if (until_us <= from_us) {
    return 0;
  }
  return unpaused_before_us(window, time_window_clamp(window, until_us)) -
         unpaused_before_us(window, time_window_clamp(window, from_us));
}

uint64_t time_window_scale(uint64_t amount, uint64_t part, uint64_t whole) {
  if (part >= whole) {
    return amount;
  }
  double scaled = (double)amount * (double)part / (double)whole;
  return scaled < (double)amount ? (uint64_t)scaled : amount;
}

uint64_t time_window_share(const struct time_window *window, uint64_t amount, uint64_t from_us,
                           uint64_t until_us) {
  until_us = until_us > from_us ? until_us : from_us + 1;
  return time_window_scale(amount, time_window_overlap_us(window, from_us, until_us),
                           until_us - from_us);
}

void time_window_free(struct time_window *window) {
  free(window->pauses);
  *window = (struct time_window){0};
}
