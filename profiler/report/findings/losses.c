#include "profiler/report/findings/losses.h"

double loss_usable_width(const struct study *study, uint32_t width) {
  return greater(study->crew.mostly_waits ? width : lesser(width, study->crew.cores), 1);
}

static double share_of_gil(const struct study *study, const struct moment *moment) {
  double running = greater(moment->running, 1);
  double possible = lesser(moment->running + moment->gil_waiters, study->crew.cores);
  return moment->gil_waiters > 0 && possible > running ? 1 - running / possible : 0;
}

/* The share of the workers' capacity that did not go into tasks. */
static double share_of_overhead(const struct study *study, const struct moment *moment) {
  double pace = lesser(study->crew.cores / greater(moment->running, 1), 1);
  double useful = moment->tasks * pace + moment->blocked_tasks + moment->unprofiled_cpu;
  return greater(1 - useful / loss_usable_width(study, moment->width), 0);
}

/* Idle workers wait for what is being started or sent, but never longer than that takes. */
static double overhead_us(const struct study *study, const struct moment *moment, double count,
                          double cpu) {
  if (count == 0) {
    return 0;
  }
  double share = share_of_overhead(study, moment) * count / (moment->starting + moment->sending);
  return lesser(share * moment->weight_us, cpu * study->step_us);
}

static double idle_us(const struct study *study, const struct moment *moment, double width) {
  if (moment->starting + moment->sending >= 1) {
    return 0;
  }
  double busy = moment->running + moment->blocked_tasks + moment->unprofiled_cpu;
  return greater((1 - busy / width) * moment->weight_us - moment->sending_cpu * study->step_us, 0);
}

static double crowding_us(const struct study *study, const struct moment *moment) {
  if (moment->tasks <= study->crew.cores) {
    return 0;
  }
  return (1 - study->crew.cores / moment->tasks) * (1 - share_of_overhead(study, moment)) *
         moment->weight_us;
}

double loss_us(const struct study *study, const struct moment *moment, enum finding_kind kind) {
  double gil_share = share_of_gil(study, moment);
  if (gil_share > 0 || kind == FINDING_GIL) {
    return kind == FINDING_GIL ? gil_share * moment->weight_us : 0;
  }
  switch (kind) {
    case FINDING_WORKER_STARTUP:
      return overhead_us(study, moment, moment->starting, moment->starting_cpu);
    case FINDING_SERIALIZATION:
      return overhead_us(study, moment, moment->sending, moment->sending_cpu);
    case FINDING_IMBALANCE:
      return moment->leaders == 0 && moment->busy_workers > 0
                 ? idle_us(study, moment, loss_usable_width(study, moment->width))
                 : 0;
    case FINDING_SERIAL_PHASE:
      return moment->leaders > 0
                 ? idle_us(study, moment, lesser(greater(study->crew.width, 1), study->crew.cores))
                 : 0;
    default:
      return crowding_us(study, moment);
  }
}
