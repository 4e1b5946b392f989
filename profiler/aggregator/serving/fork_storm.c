#include "profiler/aggregator/serving/fork_storm.h"

enum {
  PERIOD_MS = 100,
  /* At a lower rate, a rest would seldom gather two processes. */
  MAX_MS_PER_PROCESS = FORK_STORM_REST_MS / 2,
};

bool fork_storm_take_rest(struct fork_storm *storm, uint64_t now_ms, uint32_t process_count) {
  uint64_t period_ms = now_ms - storm->since_ms;
  if (period_ms >= PERIOD_MS) {
    uint64_t new_count = process_count - storm->process_count;
    *storm = (struct fork_storm){.since_ms = now_ms,
                                 .process_count = process_count,
                                 .is_on = new_count * MAX_MS_PER_PROCESS >= period_ms};
  }
  bool has_rested = storm->rested_ms == now_ms;
  storm->rested_ms = now_ms;
  return storm->is_on && !has_rested;
}
