/* The main program works or waits alone, and its workers have nothing to do. */
#include <math.h>
#include <stdlib.h>

#include "profiler/report/findings/kinds.h"

/* A program whose workers do less than this share of what its leader does is a serial one. */
#define LEAST_PARALLEL_SHARE 0.04

enum {
  MAX_SEARCHED_FRAMES = 16
};

/* What the workers did. */
struct crew {
  bool *functions;                   /* By id: those that they ran in tasks. */
  struct intern_table startup_lines; /* Outermost frames, without their parents. */
  struct curve busy;                 /* Workers that had work, and other threads that ran. */
  const struct group *largest;
  double cpu_us;
  double time_us; /* That their work takes if it is shared evenly. */
};

/* What their leader did alone. */
struct phase {
  double cpu_us;
  struct blame waits;
};

static struct profile_stack outer_line(const struct study *study, uint32_t stack) {
  uint32_t frame = study->places[stack].outer_frame;
  struct profile_stack line = {0};
  if (frame != 0) {
    line = *profile_stack(study->profile, frame);
    line.parent = 0;
  }
  return line;
}

static bool add_node(const struct study *study, struct crew *crew, uint32_t index) {
  const struct node *node = &study->graph.nodes[index];
  const struct group *group = study_group_of(study, node->lane);
  enum use use = study->nodes[index].use;
  if (use == USE_START && study->places[node->stack].is_in_child) {
    struct profile_stack line = outer_line(study, node->stack);
    return line.function == 0 || intern_table_add(&crew->startup_lines, &line, sizeof(line)) != 0;
  }
  if (group->has_workers && (use == USE_WORK || use == USE_GIL)) {
    curve_add(&crew->busy, node_stretch(node), 1);
    uint32_t frame = study->places[node->stack].inner_frame;
    for (unsigned depth = 0; frame != 0 && depth < MAX_SEARCHED_FRAMES; depth++) {
      crew->functions[profile_stack(study->profile, frame)->function] = true;
      frame = study_caller_of(study, frame);
    }
  } else if (use == USE_LIBRARY) {
    curve_add(&crew->busy, node_stretch(node), 1);
  }
  return true;
}

static bool find_crew(const struct study *study, struct crew *crew) {
  for (uint32_t i = 0; i < study->group_count; i++) {
    const struct group *group = &study->groups[i];
    if (group->has_workers && group->width > 1) {
      crew->cpu_us += group->work_cpu_us;
      crew->time_us +=
          greater(group_cost_us(group) / group->width, group->work_cpu_us / study->graph.cores);
      bool is_larger = crew->largest == NULL || group_cost_us(group) > group_cost_us(crew->largest);
      crew->largest = is_larger ? group : crew->largest;
    }
  }
  if (crew->largest == NULL) {
    return true;
  }
  crew->functions = calloc((size_t)study->profile->functions.count + 1, sizeof(*crew->functions));
  bool is_done = crew->functions != NULL;
  for (uint32_t i = 0; is_done && i < study->graph.node_count; i++) {
    is_done = add_node(study, crew, i);
  }
  curve_seal(&crew->busy, INFINITY);
  return is_done;
}

/* Where the leader runs a function that the workers run too, the line that calls it gets the blame.
 */
static uint32_t find_serial_frame(const struct study *study, const struct crew *crew,
                                  uint32_t stack) {
  uint32_t frame = study->places[stack].inner_frame;
  for (unsigned depth = 0; frame != 0 && depth < MAX_SEARCHED_FRAMES; depth++) {
    if (!crew->functions[profile_stack(study->profile, frame)->function]) {
      return frame;
    }
    frame = study_caller_of(study, frame);
  }
  return study_frame_of(study, stack);
}

/* Whether a leader waits here for something other than its workers, such as a command's output. */
static bool waits_for_outsider(const struct study *study, uint32_t index) {
  const struct graph *graph = &study->graph;
  const struct node *node = &graph->nodes[index];
  struct place place = study->places[node->stack];
  if (place.is_in_plumbing || place.is_in_event_loop || place.inner_frame == 0 ||
      node->wait == NULL) {
    return false;
  }
  uint32_t main_id = study->main_lanes[node->wait->ender.process];
  return main_id != 0 && main_id != node->lane + 1 &&
         !study_group_of(study, main_id - 1)->has_workers;
}

/* What every worker repeats as it starts cannot be shared out among them. */
static bool is_alone(const struct study *study, const struct crew *crew, uint32_t index) {
  const struct node *node = &study->graph.nodes[index];
  enum use use = study_open_use(study, index);
  if (node->lane != crew->largest->leader ||
      (use != USE_WORK && (use != USE_WAIT || !waits_for_outsider(study, index)))) {
    return false;
  }
  struct profile_stack line = outer_line(study, node->stack);
  return curve_mean(&crew->busy, node_stretch(node)) < 0.5 &&
         intern_table_find(&crew->startup_lines, &line, sizeof(line)) == 0;
}

static double wait_us_of(const struct node *node) {
  return node->kind == NODE_WORK ? node->delay_us : (double)node_length_us(node);
}

enum cure {
  CURE_SHARE_WORK,
  CURE_OVERLAP_WAIT,
  CURE_SHARE_WAIT,
};

static const char *const advice[] = {
    [CURE_SHARE_WORK] = "Move this work into the tasks.",
    [CURE_OVERLAP_WAIT] =
        "Overlap this wait with the tasks: pass each piece on as soon as it is there.",
    [CURE_SHARE_WAIT] = "Let each task wait for its own piece, so that the waits overlap.",
};

/* Of the leader's waits, only the line with the longest is cured. */
static void try_cure(struct trial *trial, const struct crew *crew, const struct phase *phase,
                     enum cure cure) {
  const struct study *study = trial->study;
  bool computes = cure == CURE_SHARE_WORK;
  trial_reset(trial);
  for (uint32_t i = 0; i < study->graph.node_count; i++) {
    const struct node *node = &study->graph.nodes[i];
    if (node_is_running(node) != computes || !is_alone(study, crew, i)) {
      continue;
    }
    uint32_t frame = find_serial_frame(study, crew, node->stack);
    if (computes) {
      trial_spread(trial, i, crew->largest, crew->largest->width);
      trial_blame(trial, frame, node->cpu_us);
    } else if (blame_is_worst(&phase->waits, study->profile, frame)) {
      trial_shorten_wait(trial, i,
                         cure == CURE_SHARE_WAIT
                             ? 1.0 / crew->largest->width
                             : greater(1 - crew->time_us / phase->waits.worst.time_us, 0));
      trial_blame(trial, frame, wait_us_of(node));
    }
  }
  trial_involve(trial, crew->largest);
  if (trial_pays(trial)) {
    buffer_format(&trial->text,
                  "The main program %s for %.2f s while its %u workers had nothing to do. %s",
                  computes ? "worked" : "waited", seconds_of(trial->blame.total_us),
                  (unsigned)crew->largest->width, advice[cure]);
  }
}

static void choose_cure(struct trial *trial, const struct crew *crew, const struct phase *phase) {
  double wait_us = phase->waits.worst.time_us;
  if (phase->cpu_us >= wait_us) {
    if (crew->cpu_us >= LEAST_PARALLEL_SHARE * phase->cpu_us) {
      try_cure(trial, crew, phase, CURE_SHARE_WORK);
    }
    return;
  }
  try_cure(trial, crew, phase, CURE_OVERLAP_WAIT);
  if (trial->text.size == 0 && group_cost_us(crew->largest) >= LEAST_PARALLEL_SHARE * wait_us) {
    try_cure(trial, crew, phase, CURE_SHARE_WAIT);
  }
}

void serial_phase_try(struct trial *trial) {
  const struct study *study = trial->study;
  struct crew crew = {0};
  trial->has_failed |= !find_crew(study, &crew);
  if (!trial->has_failed && crew.largest != NULL) {
    struct phase phase = {0};
    for (uint32_t i = 0; i < study->graph.node_count; i++) {
      if (is_alone(study, &crew, i)) {
        const struct node *node = &study->graph.nodes[i];
        phase.cpu_us += node->cpu_us;
        blame_add(&phase.waits, study->profile, find_serial_frame(study, &crew, node->stack),
                  wait_us_of(node));
      }
    }
    choose_cure(trial, &crew, &phase);
    trial->has_failed |= !blame_free(&phase.waits);
  }
  trial->has_failed |= !curve_free(&crew.busy);
  intern_table_free(&crew.startup_lines);
  free(crew.functions);
}
