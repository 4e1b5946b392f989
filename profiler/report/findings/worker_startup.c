#include "profiler/report/findings/kinds.h"

/* If this many workers were started for each one alive at a time, the fault is that they are not
 * kept. */
enum {
  STARTS_PER_PLACE = 3
};

/* With less than this share of the start-up, no one line is its cause. */
#define LEAST_LINE_SHARE 0.3

static void blame_startup(struct blame *blame) {
  const struct study *study = blame->study;
  for (size_t i = 0; i < study->interval_count; i++) {
    const struct thread_interval *interval = &study->intervals[i];
    if (interval->state == WORK_START || interval->state == WORK_BLOCKED_START) {
      double share = interval->state == WORK_START ? interval->cpu_share : 1;
      blame_add(blame, study->places[interval->stack].step_frame,
                share * interval_time_us(study, interval));
    }
  }
}

bool worker_startup_explain(const struct study *study, struct finding *finding) {
  const struct worker_set *workers = &study->workers;
  if (workers->started_count < 2) {
    finding->cost_us = 0;
    return true;
  }
  struct blame blame = {.study = study};
  blame_startup(&blame);
  struct culprit culprit = blame_culprit(&blame);
  bool has_failed = blame.has_failed;
  bool are_replaced = workers->started_count >= STARTS_PER_PLACE * greater(workers->width, 1);
  buffer_format(&finding->text, "Starting %u workers, with their imports, took %.2f s in all. ",
                (unsigned)workers->started_count, seconds_of(blame.total_us));
  if (are_replaced) {
    buffer_add_text(&finding->text, "Start one pool, and keep its workers for all tasks.");
  } else if (culprit.time_us >= LEAST_LINE_SHARE * blame.total_us) {
    finding->function = culprit.function;
    finding->line = culprit.line;
    buffer_add_text(&finding->text, "Keep this line out of the workers if they can do without it, "
                                    "or run it once and fork them afterwards.");
  } else {
    buffer_add_text(&finding->text,
                    "Import less in the workers, or give each more work for its start.");
  }
  blame_free(&blame);
  blame_launches(&blame);
  return blame_finish(&blame, finding) && !has_failed;
}
