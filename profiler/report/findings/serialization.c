#include "profiler/report/findings/kinds.h"

/* Pools send from threads of their own, for the line at which their leader waits. */
static uint32_t find_sender(const struct study *study, const struct thread_interval *interval) {
  uint32_t frame = study->places[interval->stack].outer_frame;
  bool is_called_by_user = frame != 0 && !study->places[frame].is_pickling;
  return is_called_by_user ? study->places[interval->stack].step_frame
                           : blame_frame_of(study, study->bins[interval->first].leader_stack);
}

bool serialization_explain(const struct study *study, struct finding *finding) {
  if (study->workers.child_count == 0) {
    finding->cost_us = 0;
    return true;
  }
  struct blame blame = {.study = study};
  double task_us = 0;
  for (size_t i = 0; i < study->interval_count; i++) {
    const struct thread_interval *interval = &study->intervals[i];
    double cpu_us = interval->cpu_share * interval_time_us(study, interval);
    if (interval->state == WORK_SEND) {
      blame_add(&blame, find_sender(study, interval), cpu_us);
    } else if (interval->state == WORK_TASK && interval->role != ROLE_LEADER) {
      task_us += cpu_us;
    }
  }
  buffer_format(&finding->text,
                "Pickling and passing data took %.2f s of CPU, for %.2f s of work in tasks. Send "
                "paths, indices or shared memory instead of data, and small tasks in batches.",
                seconds_of(blame.total_us), seconds_of(task_us));
  return blame_finish(&blame, finding);
}
