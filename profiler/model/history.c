#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/model/history.h"

static uint64_t count_bins(const struct history *history, uint64_t start_us, uint64_t end_us) {
  return history_bin_after(history, end_us) - history_bin_after(history, start_us);
}

static bool is_too_full(const struct history *history) {
  return history->span_count >= HISTORY_MAX_SPANS ||
         history->span_bin_count > HISTORY_MAX_SPAN_BINS ||
         count_bins(history, history->start_unix_us, history->end_unix_us) > HISTORY_MAX_BINS;
}

static void double_step(struct history *history) {
  size_t kept_count = 0;
  history->halving_count++;
  history->span_bin_count = 0;
  for (size_t i = 0; i < history->span_count; i++) {
    struct history_span span = history->spans[i];
    uint64_t bin_count = count_bins(history, span.start_unix_us, span.end_unix_us);
    if (bin_count > 0) {
      history->spans[kept_count++] = span;
      history->span_bin_count += bin_count;
    }
  }
  history->span_count = kept_count;
}

bool history_add(struct history *history, uint32_t thread, uint64_t start_unix_us,
                 const struct stack_time *sample) {
  struct time_spent time = sample->time;
  uint64_t end_unix_us = start_unix_us + time.wall_us;
  uint64_t bin_count = count_bins(history, start_unix_us, end_unix_us);
  if (bin_count == 0 || sample->stack == 0) {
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
  history->span_bin_count += bin_count;
  while (is_too_full(history)) {
    double_step(history);
  }
  return true;
}

void history_renumber_threads(struct history *history, const uint32_t *new_ids) {
  size_t kept_count = 0;
  for (size_t i = 0; i < history->span_count; i++) {
    struct history_span span = history->spans[i];
    span.thread = new_ids[span.thread];
    if (span.thread != 0) {
      history->spans[kept_count++] = span;
    } else {
      history->span_bin_count -= count_bins(history, span.start_unix_us, span.end_unix_us);
    }
  }
  history->span_count = kept_count;
}

void history_free(struct history *history) {
  free(history->spans);
  *history = (struct history){0};
}
