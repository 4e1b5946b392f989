#include "profiler/report/findings/losses.h"

double loss_usable_width(const struct study *study, uint32_t width) {
  return greater(study->workers.mostly_waits ? width : lesser(width, study->workers.cores), 1);
}

static double share_of_gil(const struct study *study, const struct time_bin *bin) {
  double running = greater(bin->running, 1);
  double possible = lesser(bin->running + bin->gil_waiters, study->workers.cores);
  return bin->gil_waiters > 0 && possible > running ? 1 - running / possible : 0;
}

/* The share of the workers' capacity that did not go into tasks. */
static double share_of_overhead(const struct study *study, const struct time_bin *bin) {
  double pace = lesser(study->workers.cores / greater(bin->running, 1), 1);
  double useful = bin->tasks * pace + bin->blocked_tasks + bin->unprofiled_cpu;
  return greater(1 - useful / loss_usable_width(study, bin->width), 0);
}

/* The time lost to starting or sending is at most the CPU time that the starting or sending took.
 */
static double overhead_us(const struct study *study, const struct time_bin *bin, double count,
                          double cpu) {
  if (count == 0) {
    return 0;
  }
  double share = share_of_overhead(study, bin) * count / (bin->starting + bin->sending);
  return lesser(share * bin->weight_us, cpu * study->step_us);
}

static double idle_us(const struct study *study, const struct time_bin *bin, double width) {
  if (bin->starting + bin->sending >= 1) {
    return 0;
  }
  double busy = bin->running + bin->blocked_tasks + bin->unprofiled_cpu;
  return greater((1 - busy / width) * bin->weight_us - bin->sending_cpu * study->step_us, 0);
}

static double crowding_us(const struct study *study, const struct time_bin *bin) {
  if (bin->tasks <= study->workers.cores) {
    return 0;
  }
  return (1 - study->workers.cores / bin->tasks) * (1 - share_of_overhead(study, bin)) *
         bin->weight_us;
}

double loss_us(const struct study *study, const struct time_bin *bin, enum finding_kind kind) {
  double gil_share = share_of_gil(study, bin);
  if (gil_share > 0 || kind == FINDING_GIL) {
    return kind == FINDING_GIL ? gil_share * bin->weight_us : 0;
  }
  switch (kind) {
    case FINDING_WORKER_STARTUP:
      return overhead_us(study, bin, bin->starting, bin->starting_cpu);
    case FINDING_SERIALIZATION:
      return overhead_us(study, bin, bin->sending, bin->sending_cpu);
    case FINDING_IMBALANCE:
      return bin->leaders == 0 && bin->busy_workers > 0
                 ? idle_us(study, bin, loss_usable_width(study, bin->width))
                 : 0;
    case FINDING_SERIAL_PHASE:
      return bin->leaders > 0
                 ? idle_us(study, bin,
                           lesser(greater(study->workers.width, 1), study->workers.cores))
                 : 0;
    default:
      return crowding_us(study, bin);
  }
}

double loss_in_all_us(const struct study *study, enum finding_kind kind) {
  double sum_us = 0;
  for (uint32_t i = 0; i < study->bin_count; i++) {
    sum_us += loss_us(study, &study->bins[i], kind);
  }
  return sum_us;
}
