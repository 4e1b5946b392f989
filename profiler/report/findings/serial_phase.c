#include <stdlib.h>

#include "profiler/report/findings/kinds.h"

/* A program whose workers do less than this share of what its leader does is a serial one. */
#define LEAST_PARALLEL_SHARE 0.04

enum {
  MAX_SEARCHED_FRAMES = 16
};

/* What the workers ran. */
struct shared_code {
  bool *functions;                   /* By id, in tasks. */
  struct intern_table startup_lines; /* Outermost frames, without their parents. */
  double task_cpu_us;
};

static uint32_t users_caller(const struct study *study, uint32_t frame) {
  return study->places[profile_stack(study->profile, frame)->parent].inner_frame;
}

static struct profile_stack outer_line(const struct study *study, uint32_t stack) {
  uint32_t frame = study->places[stack].outer_frame;
  struct profile_stack line = {0};
  if (frame != 0) {
    line = *profile_stack(study->profile, frame);
    line.parent = 0;
  }
  return line;
}

static bool note_worker(const struct study *study, struct shared_code *shared,
                        const struct thread_interval *interval) {
  bool is_starting = interval->state == WORK_START || interval->state == WORK_BLOCKED_START;
  if (is_starting && study->places[interval->stack].is_in_child) {
    struct profile_stack line = outer_line(study, interval->stack);
    return line.function == 0 || intern_table_add(&shared->startup_lines, &line, sizeof(line)) != 0;
  }
  if (interval->state == WORK_TASK) {
    shared->task_cpu_us += interval->cpu_share * interval_time_us(study, interval);
    uint32_t frame = study->places[interval->stack].inner_frame;
    for (unsigned depth = 0; frame != 0 && depth < MAX_SEARCHED_FRAMES; depth++) {
      shared->functions[profile_stack(study->profile, frame)->function] = true;
      frame = users_caller(study, frame);
    }
  }
  return true;
}

/* Where the leader runs a function that the workers run too, the line that calls it gets the blame.
 */
static uint32_t find_serial_frame(const struct study *study, const struct shared_code *shared,
                                  uint32_t stack) {
  uint32_t frame = study->places[stack].inner_frame;
  for (unsigned depth = 0; frame != 0 && depth < MAX_SEARCHED_FRAMES; depth++) {
    if (!shared->functions[profile_stack(study->profile, frame)->function]) {
      return frame;
    }
    frame = users_caller(study, frame);
  }
  return blame_frame_of(study, stack);
}

/* Returns how long the leader worked while cores were left idle. */
static double blame_leaders(struct blame *blame, const struct shared_code *shared) {
  const struct study *study = blame->study;
  double time_us = 0;
  for (size_t i = 0; i < study->interval_count; i++) {
    const struct thread_interval *interval = &study->intervals[i];
    if (interval->role != ROLE_LEADER || interval->state != WORK_TASK) {
      continue;
    }
    /* What every worker repeats as it starts cannot be shared out among them. */
    struct profile_stack line = outer_line(study, interval->stack);
    if (intern_table_find(&shared->startup_lines, &line, sizeof(line)) != 0) {
      continue;
    }
    double sum_us = 0;
    for (uint32_t index = interval->first; index < interval->end; index++) {
      const struct time_bin *bin = &study->bins[index];
      double lost_us = loss_us(study, bin, FINDING_SERIAL_PHASE);
      if (lost_us > 0) {
        sum_us += lost_us / bin->leaders;
        time_us += bin->weight_us / bin->leaders;
      }
    }
    blame_add(blame, find_serial_frame(study, shared, interval->stack), sum_us);
  }
  return time_us;
}

bool serial_phase_explain(const struct study *study, struct finding *finding) {
  struct shared_code shared = {
      .functions = calloc((size_t)study->profile->functions.count + 1, sizeof(*shared.functions)),
  };
  bool is_done = shared.functions != NULL;
  for (size_t i = 0; is_done && i < study->interval_count; i++) {
    const struct thread_interval *interval = &study->intervals[i];
    if (interval->role == ROLE_WORKER || interval->role == ROLE_FORK_SERVER) {
      is_done = note_worker(study, &shared, interval);
    }
  }
  struct blame blame = {.study = study};
  double time_us = is_done ? blame_leaders(&blame, &shared) : 0;
  bool is_parallel = shared.task_cpu_us >= LEAST_PARALLEL_SHARE * time_us &&
                     !(study->workers.is_of_threads && study->workers.mostly_waits);
  finding->cost_us = is_parallel ? (uint64_t)lesser(blame.total_us, (double)finding->cost_us) : 0;
  buffer_format(&finding->text,
                "The main program worked for %.2f s while its %u workers had little or nothing to "
                "do. Move this work into the tasks, or overlap it with them.",
                seconds_of(time_us), (unsigned)study->workers.width);
  free(shared.functions);
  intern_table_free(&shared.startup_lines);
  return blame_finish(&blame, finding) && is_done;
}
