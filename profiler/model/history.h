/* What every thread was doing over time, for the graph of the run. Time is divided into equal bins,
 * and each bin is represented by the samples that cover its start. Memory is bounded: whenever the
 * history grows too large, its bins double in length. A zeroed history is an empty one.
 *
 * Bin n starts at the Unix time n * history_step_us(). */
#ifndef PROFPYTHON_MODEL_HISTORY_H
#define PROFPYTHON_MODEL_HISTORY_H

#include <stddef.h>

#include "profiler/format/record.h"
#include "profiler/model/stack_time_table.h"

enum {
  HISTORY_FINEST_SHIFT = 10, /* The step starts as about a millisecond. */
  HISTORY_MAX_BINS = 4096,
  HISTORY_MAX_SPANS = 128 * 1024,
  /* The sum, over all spans, of the bins that each covers. */
  HISTORY_MAX_SPAN_BINS = 2 * 1024 * 1024,
};

/* A sample that covers the start of at least one time bin. */
struct history_span {
  uint64_t start_unix_us;
  uint64_t end_unix_us;
  uint32_t thread;
  uint32_t stack;
  enum activity activity;
  float cpu_share; /* From 0 to 1. */
};

struct history {
  struct history_span *spans; /* Those of one thread are in time order. */
  size_t span_count;
  size_t span_capacity;
  uint64_t span_bin_count;
  uint64_t start_unix_us; /* These two enclose all spans. */
  uint64_t end_unix_us;
  unsigned halving_count;
};

static inline unsigned history_shift(const struct history *history) {
  return HISTORY_FINEST_SHIFT + history->halving_count;
}

static inline uint64_t history_step_us(const struct history *history) {
  return UINT64_C(1) << history_shift(history);
}

/* The first bin that starts after this time. A span covers the bins from the one after its start,
 * up to but without the one after its end. */
static inline uint64_t history_bin_after(const struct history *history, uint64_t unix_us) {
  return (unix_us >> history_shift(history)) + 1;
}

/* Takes each sample that starts at `start_unix_us` and ends before 2^62. False if memory ran out.
 */
bool history_add(struct history *history, uint32_t thread, uint64_t start_unix_us,
                 const struct stack_time *sample);

/* `new_ids` is by the old id of a thread. The spans of one that has 0 there are dropped. */
void history_renumber_threads(struct history *history, const uint32_t *new_ids);

void history_free(struct history *history);

#endif
