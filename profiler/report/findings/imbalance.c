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
static bool is_catching_up(double *lag_us, const struct study *study, const struct time_bin *bin,
                           const struct thread_interval *interval, bool holds_others_up) {
  if (interval->state == WORK_STOPPED) {
    *lag_us += bin->busy_workers > 0 ? study->step_us : 0;
    return false;
  }
  if (interval->state < WORK_TASK) {
    return false;
  }
  if (holds_others_up && *lag_us > 0) {
    *lag_us -= interval->cpu_share * study->step_us;
    return true;
  }
  if (!holds_others_up && bin->running_workers > 1) {
    double others_share =
        (bin->running_workers_cpu - interval->cpu_share) / (bin->running_workers - 1);
    *lag_us += (others_share - interval->cpu_share) * study->step_us;
  }
  return false;
}

static void add_interval(struct tally *tally, const struct thread_interval *interval) {
  const struct study *study = tally->study;
  bool is_in_task = interval->state == WORK_TASK || interval->state == WORK_BLOCKED_TASK;
  double sum_us = 0;
  for (uint32_t i = interval->first; i < interval->end; i++) {
    const struct time_bin *bin = &study->bins[i];
    /* Threads that nobody waits for, such as a server's, are idle for lack of demand. */
    bool counts = is_in_task && (bin->is_awaited || !study->workers.is_of_threads);
    double lost_us = counts ? loss_us(study, bin, FINDING_IMBALANCE) : 0;
    if (is_catching_up(&tally->lags_us[interval->thread], study, bin, interval, lost_us > 0) ||
        lost_us <= 0) {
      continue;
    }
    double own_us = bin->weight_us / bin->busy_workers;
    sum_us += lost_us / bin->busy_workers;
    tally->time_us += own_us;
    tally->busy_us += bin->weight_us;
    tally->width_us += own_us * bin->width;
    blame_add(&tally->waits, blame_frame_of(study, bin->leader_stack), lost_us / bin->busy_workers);
  }
  blame_add(&tally->tasks, study->places[interval->stack].outer_frame, sum_us);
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
  for (size_t i = 0; i < study->interval_count; i++) {
    const struct thread_interval *interval = &study->intervals[i];
    if (interval->role == ROLE_WORKER && interval->state != WORK_NOTHING &&
        interval->state != WORK_LIBRARY && !interval->is_background) {
      add_interval(&tally, interval);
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
