#include <stdlib.h>

#include "profiler/report/findings/kinds.h"

struct tally {
  const struct study *study;
  struct blame waits; /* The leader's lines. */
  struct blame tasks;
  double *lags_us; /* By thread: how much less CPU time it was given than the other workers. */
  double time_us;  /* For which some workers were idle. */
  double busy_us;  /* These two are summed over workers. */
  double width_us;
};

/* On a busy machine equal tasks end at different times. A worker that was given less of a core than
 * the others first makes up for that, and only then is its task a long one. The same holds for a
 * worker that was stopped while others went on. */
static bool is_catching_up(double *lag_us, const struct study *study, const struct moment *moment,
                           const struct sighting *sighting, bool holds_others_up) {
  if (sighting->doing == DOING_STOPPED) {
    *lag_us += moment->busy_workers > 0 ? study->step_us : 0;
    return false;
  }
  if (sighting->doing < DOING_TASK) {
    return false;
  }
  if (holds_others_up && *lag_us > 0) {
    *lag_us -= sighting->cpu_share * study->step_us;
    return true;
  }
  if (!holds_others_up && moment->running_workers > 1) {
    double others_share =
        (moment->running_workers_cpu - sighting->cpu_share) / (moment->running_workers - 1);
    *lag_us += (others_share - sighting->cpu_share) * study->step_us;
  }
  return false;
}

static void add_sighting(struct tally *tally, const struct sighting *sighting) {
  const struct study *study = tally->study;
  bool is_in_task = sighting->doing == DOING_TASK || sighting->doing == DOING_BLOCKED_TASK;
  double sum_us = 0;
  for (uint32_t i = sighting->first; i < sighting->end; i++) {
    const struct moment *moment = &study->moments[i];
    /* Threads that nobody waits for, such as a server's, are idle for lack of demand. */
    bool counts = is_in_task && (moment->is_awaited || !study->crew.is_of_threads);
    double lost_us = counts ? loss_us(study, moment, FINDING_IMBALANCE) : 0;
    if (is_catching_up(&tally->lags_us[sighting->thread], study, moment, sighting, lost_us > 0) ||
        lost_us <= 0) {
      continue;
    }
    double own_us = moment->weight_us / moment->busy_workers;
    sum_us += lost_us / moment->busy_workers;
    tally->time_us += own_us;
    tally->busy_us += moment->weight_us;
    tally->width_us += own_us * moment->width;
    blame_add(&tally->waits, blame_frame_of(study, moment->leader_stack),
              lost_us / moment->busy_workers);
  }
  blame_add(&tally->tasks, study->places[sighting->stack].outer_frame, sum_us);
}

static void describe(const struct tally *tally, struct finding *finding) {
  const struct study *study = tally->study;
  struct culprit task = blame_culprit(&tally->tasks);
  buffer_format(&finding->text, "For %.2f s only %.0f of %.0f workers had a task",
                seconds_of(tally->time_us), without_tie(tally->busy_us / tally->time_us),
                without_tie(tally->width_us / tally->time_us));
  if (task.function != 0 && !study->code.functions[task.function].is_module) {
    buffer_add_text(&finding->text, ", in ");
    buffer_add(&finding->text, profile_function_name(study->profile, task.function));
  }
  buffer_add_text(&finding->text, ". Split the long tasks or hand them out first, in small chunks, "
                                  "and submit all before waiting for any.");
}

bool imbalance_explain(const struct study *study, struct finding *finding) {
  struct tally tally = {
      .study = study,
      .waits.study = study,
      .tasks.study = study,
      .lags_us = calloc((size_t)study->profile->thread_count + 1, sizeof(*tally.lags_us)),
  };
  if (tally.lags_us == NULL) {
    return false;
  }
  for (size_t i = 0; i < study->sighting_count; i++) {
    const struct sighting *sighting = &study->sightings[i];
    if (sighting->part == PART_WORKER && sighting->doing != DOING_NOTHING &&
        sighting->doing != DOING_LIBRARY && !sighting->is_background) {
      add_sighting(&tally, sighting);
    }
  }
  free(tally.lags_us);
  finding->cost_us = (uint64_t)tally.waits.total_us;
  if (finding->cost_us > 0) {
    describe(&tally, finding);
  }
  bool is_done = blame_finish(&tally.waits, finding);
  return blame_finish(&tally.tasks, finding) && is_done;
}
