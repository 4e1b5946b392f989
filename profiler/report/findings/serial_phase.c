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
                        const struct sighting *sighting) {
  bool is_starting = sighting->doing == DOING_START || sighting->doing == DOING_BLOCKED_START;
  if (is_starting && study->places[sighting->stack].is_in_child) {
    struct profile_stack line = outer_line(study, sighting->stack);
    return line.function == 0 || intern_table_add(&shared->startup_lines, &line, sizeof(line)) != 0;
  }
  if (sighting->doing == DOING_TASK) {
    shared->task_cpu_us += sighting->cpu_share * sighting_time_us(study, sighting);
    uint32_t frame = study->places[sighting->stack].inner_frame;
    for (unsigned depth = 0; frame != 0 && depth < MAX_SEARCHED_FRAMES; depth++) {
      shared->functions[profile_stack(study->profile, frame)->function] = true;
      frame = users_caller(study, frame);
    }
  }
  return true;
}

/* A function that the workers run too is not what is serial. The line that calls it is. */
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
  for (size_t i = 0; i < study->sighting_count; i++) {
    const struct sighting *sighting = &study->sightings[i];
    if (sighting->part != PART_LEADER || sighting->doing != DOING_TASK) {
      continue;
    }
    /* What every worker repeats as it starts cannot be shared out among them. */
    struct profile_stack line = outer_line(study, sighting->stack);
    if (intern_table_find(&shared->startup_lines, &line, sizeof(line)) != 0) {
      continue;
    }
    double sum_us = 0;
    for (uint32_t index = sighting->first; index < sighting->end; index++) {
      const struct moment *moment = &study->moments[index];
      double lost_us = loss_us(study, moment, FINDING_SERIAL_PHASE);
      if (lost_us > 0) {
        sum_us += lost_us / moment->leaders;
        time_us += moment->weight_us / moment->leaders;
      }
    }
    blame_add(blame, find_serial_frame(study, shared, sighting->stack), sum_us);
  }
  return time_us;
}

bool serial_phase_explain(const struct study *study, struct finding *finding) {
  struct shared_code shared = {
      .functions = calloc((size_t)study->profile->functions.count + 1, sizeof(*shared.functions)),
  };
  bool is_done = shared.functions != NULL;
  for (size_t i = 0; is_done && i < study->sighting_count; i++) {
    const struct sighting *sighting = &study->sightings[i];
    if (sighting->part == PART_WORKER || sighting->part == PART_NURSERY) {
      is_done = note_worker(study, &shared, sighting);
    }
  }
  struct blame blame = {.study = study};
  double time_us = is_done ? blame_leaders(&blame, &shared) : 0;
  bool is_parallel = shared.task_cpu_us >= LEAST_PARALLEL_SHARE * time_us &&
                     !(study->crew.is_of_threads && study->crew.mostly_waits);
  finding->cost_us = is_parallel ? (uint64_t)lesser(blame.total_us, (double)finding->cost_us) : 0;
  buffer_format(&finding->text,
                "The main program worked for %.2f s while its %u workers had little or nothing to "
                "do. Move this work into the tasks, or overlap it with them.",
                seconds_of(time_us), (unsigned)study->crew.width);
  free(shared.functions);
  intern_table_free(&shared.startup_lines);
  return blame_finish(&blame, finding) && is_done;
}
