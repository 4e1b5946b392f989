#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/model/history.h"

static uint64_t count_moments(const struct history *history, uint64_t start_us, uint64_t end_us) {
  return history_moment_after(history, end_us) - history_moment_after(history, start_us);
}

static bool is_too_full(const struct history *history) {
  return history->span_count >= HISTORY_MAX_SPANS ||
         history->sighting_count > HISTORY_MAX_SIGHTINGS ||
         count_moments(history, history->start_unix_us, history->end_unix_us) > HISTORY_MAX_MOMENTS;
}

static void drop_every_other_moment(struct history *history) {
  size_t kept_count = 0;
  history->halving_count++;
  history->sighting_count = 0;
  for (size_t i = 0; i < history->span_count; i++) {
    struct history_span span = history->spans[i];
    uint64_t moment_count = count_moments(history, span.start_unix_us, span.end_unix_us);
    if (moment_count > 0) {
      history->spans[kept_count++] = span;
      history->sighting_count += moment_count;
    }
  }
  history->span_count = kept_count;
}

bool history_add(struct history *history, uint32_t thread, uint64_t start_unix_us,
                 const struct stack_time *sample) {
  struct time_spent time = sample->time;
  uint64_t end_unix_us = start_unix_us + time.wall_us;
  uint64_t moment_count = count_moments(history, start_unix_us, end_unix_us);
  if (moment_count == 0 || sample->stack == 0) {
    return true;
  }
  if (!array_reserve(&history->spans, &history->span_capacity, history->span_count + 1,
                     sizeof(*history->spans))) {
    return false;
  }
  if (history->end_unix_us == 0 || start_unix_us < history->start_unix_us) {
    history->start_unix_us = start_unix_us;
  }
  if (end_unix_us > history->end_unix_us) {
    history->end_unix_us = end_unix_us;
  }
  history->spans[history->span_count++] = (struct history_span){
      .start_unix_us = start_unix_us,
      .end_unix_us = end_unix_us,
      .thread = thread,
      .stack = sample->stack,
      .activity = (enum activity)sample->activity,
      .cpu_share = time.cpu_us < time.wall_us ? (float)time.cpu_us / (float)time.wall_us : 1,
  };
  history->sighting_count += moment_count;
  while (is_too_full(history)) {
    drop_every_other_moment(history);
  }
  return true;
}

void history_free(struct history *history) {
  free(history->spans);
  *history = (struct history){0};
}
