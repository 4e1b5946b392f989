#include <stdlib.h>

#include "profiler/report/findings/kinds.h"

bool gil_explain(const struct study *study, struct finding *finding) {
  bool *has_waited = calloc((size_t)study->profile->thread_count + 1, sizeof(*has_waited));
  if (has_waited == NULL) {
    return false;
  }
  struct blame blame = {.study = study};
  unsigned count = 0;
  for (size_t i = 0; i < study->interval_count; i++) {
    const struct thread_interval *interval = &study->intervals[i];
    if (interval->state == WORK_GIL_WAIT) {
      blame_add(&blame, blame_frame_of(study, interval->stack), interval_time_us(study, interval));
      count += has_waited[interval->thread] ? 0 : 1;
      has_waited[interval->thread] = true;
    }
  }
  free(has_waited);
  if (count == 0) {
    finding->cost_us = 0;
  }
  buffer_format(
      &finding->text,
      "%u thread%s waited %.2f s in all for the GIL instead of using more cores. Run this in "
      "processes, in code that releases the GIL, or on a free-threaded Python.",
      count, count == 1 ? "" : "s", seconds_of(blame.total_us));
  return blame_finish(&blame, finding);
}
