#include "profiler/report/findings/kinds.h"

/* Pools send from threads of their own, for the line at which their leader waits. */
static uint32_t find_sender(const struct study *study, const struct sighting *sighting) {
  uint32_t frame = study->places[sighting->stack].outer_frame;
  bool is_called_by_user = frame != 0 && !study->places[frame].is_pickling;
  return is_called_by_user ? study->places[sighting->stack].step_frame
                           : blame_frame_of(study, study->moments[sighting->first].leader_stack);
}

bool serialization_explain(const struct study *study, struct finding *finding) {
  if (study->crew.child_count == 0) {
    finding->cost_us = 0;
    return true;
  }
  struct blame blame = {.study = study};
  double task_us = 0;
  for (size_t i = 0; i < study->sighting_count; i++) {
    const struct sighting *sighting = &study->sightings[i];
    double cpu_us = sighting->cpu_share * sighting_time_us(study, sighting);
    if (sighting->doing == DOING_SEND) {
      blame_add(&blame, find_sender(study, sighting), cpu_us);
    } else if (sighting->doing == DOING_TASK && sighting->part != PART_LEADER) {
      task_us += cpu_us;
    }
  }
  buffer_format(&finding->text,
                "Pickling and passing data took %.2f s of CPU, for %.2f s of work in tasks. Send "
                "paths, indices or shared memory instead of data, and small tasks in batches.",
                seconds_of(blame.total_us), seconds_of(task_us));
  return blame_finish(&blame, finding);
}
