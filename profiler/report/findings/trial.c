#include "profiler/report/findings/trial.h"

#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/report/graph/replay.h"

/* A finding's stretch covers phases that follow each other closely, but does not reach out for a
 * stray one. It is where the changed nodes are at least this dense, beside their average. */
#define LEAST_SHARE_OF_AVERAGE 0.5

/* Workers that start just after a serial phase, or end as a long task goes on, are part of it. */
enum {
  MARGIN_DIVISOR = 10
};

/* Time for which a signal had stopped a process is nobody's fault. */
static bool begin_scenario(const struct study *study, struct scenario *scenario) {
  if (!scenario_begin(scenario, &study->graph, study->graph.cores)) {
    return false;
  }
  for (uint32_t i = 0; study->profile->has_stops && i < study->graph.node_count; i++) {
    scenario->nodes[i].factor = study->graph.nodes[i].activity == ACTIVITY_STOPPED ? 0 : 1;
  }
  return true;
}

bool trial_begin(struct trial *trial, struct study *study) {
  *trial = (struct trial){
      .study = study,
      .is_involved = calloc((size_t)study->profile->process_count + 1, sizeof(bool)),
  };
  return begin_scenario(study, &trial->scenario) && trial->is_involved != NULL;
}

void trial_reset(struct trial *trial) {
  struct scenario scenario = {0};
  if (trial->is_changed) {
    if (begin_scenario(trial->study, &scenario)) {
      struct scenario used = trial->scenario;
      trial->scenario = scenario;
      scenario = used;
    } else {
      trial->has_failed = true;
    }
  }
  scenario_free(&scenario);
  memset(trial->is_involved, 0, (size_t)trial->study->profile->process_count + 1);
  trial->has_failed |= !curve_free(&trial->changed);
  trial->has_failed |= !blame_free(&trial->blame);
  trial->is_changed = false;
  trial->changed_us = 0;
  trial->saving_us = 0;
}

struct node_change *trial_adjust(struct trial *trial, uint32_t index) {
  trial->is_changed = true;
  return &trial->scenario.nodes[index];
}

struct node_change *trial_change_from(struct trial *trial, uint32_t index, uint64_t start_us) {
  const struct graph *graph = &trial->study->graph;
  const struct node *node = &graph->nodes[index];
  curve_add(&trial->changed, (struct stretch){start_us, node->end_us}, 1);
  trial->changed_us += (double)(node->end_us - start_us);
  trial->is_involved[graph->lanes[node->lane].process] = true;
  return trial_adjust(trial, index);
}

struct node_change *trial_change(struct trial *trial, uint32_t index) {
  return trial_change_from(trial, index, trial->study->graph.nodes[index].start_us);
}

void trial_spread(struct trial *trial, uint32_t index, const struct group *group, double width) {
  struct node_change *change = trial_change(trial, index);
  change->width = (float)width;
  change->skips_gil = !group->is_of_threads;
}

void trial_shorten_wait(struct trial *trial, uint32_t index, double share) {
  const struct node *node = &trial->study->graph.nodes[index];
  struct node_change *change = trial_change(trial, index);
  change->factor = 0;
  change->skips_sources = true;
  change->added_us = (float)(share * (double)node_length_us(node));
}

void trial_involve(struct trial *trial, const struct group *group) {
  for (uint32_t i = group->first; i < group->end; i++) {
    trial->is_involved[trial->study->graph.lanes[trial->study->members[i]].process] = true;
  }
}

void trial_blame(struct trial *trial, uint32_t frame, double time_us) {
  blame_add(&trial->blame, trial->study->profile, frame, time_us);
}

static double replay_us(struct trial *trial, const struct scenario *scenario) {
  struct replay_result result = {0};
  trial->has_failed |= !replay_run(&trial->study->graph, scenario, &result);
  return result.elapsed_us;
}

static double baseline_us(struct trial *trial) {
  if (trial->baseline_us == 0) {
    struct scenario scenario;
    trial->has_failed |= !begin_scenario(trial->study, &scenario);
    trial->baseline_us = trial->has_failed ? 0 : replay_us(trial, &scenario);
    scenario_free(&scenario);
  }
  return trial->baseline_us;
}

/* No replay is shorter than this, so it can tell without one that little time does not matter. */
static double shortest_run_us(const struct study *study) {
  double cpu_us = 0;
  for (uint32_t i = 0; i < study->graph.lane_count; i++) {
    cpu_us += study->lanes[i].work_cpu_us;
  }
  return lesser(cpu_us / study->graph.cores, (double)study->graph.elapsed_us);
}

bool trial_matters(struct trial *trial, double time_us) {
  return time_us >= TRIAL_LEAST_SAVING_US &&
         time_us >= TRIAL_LEAST_SAVING_US + trial->least_share * shortest_run_us(trial->study) &&
         time_us >= TRIAL_LEAST_SAVING_US +
                        trial->least_share *
                            lesser(baseline_us(trial), (double)trial->study->graph.elapsed_us);
}

void trial_replay(struct trial *trial) {
  double saving_us = baseline_us(trial) - replay_us(trial, &trial->scenario);
  /* A baseline that is longer than the run overstates the saving as much. */
  trial->saving_us =
      greater(saving_us, 0) *
      lesser((double)trial->study->graph.elapsed_us / greater(trial->baseline_us, 1), 1);
}

bool trial_pays(struct trial *trial) {
  if (!trial_matters(trial, trial->changed_us)) {
    return false;
  }
  trial_replay(trial);
  return trial_matters(trial, trial->saving_us);
}

void trial_word_function(struct trial *trial, uint32_t frame) {
  const struct profile *profile = trial->study->profile;
  buffer_add(&trial->text, profile_function_name(profile, profile_stack(profile, frame)->function));
}

void trial_word_place(struct trial *trial, uint32_t frame) {
  const struct study *study = trial->study;
  const struct profile_stack *stack = profile_stack(study->profile, frame);
  uint32_t file = profile_function(study->profile, stack->function)->file;
  buffer_add(&trial->text, bytes_last_part(study->code.files[file].short_path, "/\\"));
  buffer_format(&trial->text, ":%u", (unsigned)stack->line);
}

static void list_processes(struct trial *trial, struct stretch stretch, struct finding *finding) {
  const struct profile *profile = trial->study->profile;
  uint64_t start_unix_us = profile_start_unix_us(profile);
  uint64_t margin_us = (stretch.end_us - stretch.start_us) / MARGIN_DIVISOR;
  finding->processes = calloc((size_t)profile->process_count + 1, sizeof(*finding->processes));
  trial->has_failed |= finding->processes == NULL;
  for (uint32_t id = 1; finding->processes != NULL && id <= profile->process_count; id++) {
    const struct profile_process *process = profile_process(profile, id);
    if (trial->is_involved[id] &&
        process->start_unix_us <= start_unix_us + stretch.end_us + margin_us &&
        process->end_unix_us + margin_us >= start_unix_us + stretch.start_us) {
      finding->processes[finding->process_count++] = id;
    }
  }
}

struct finding trial_conclude(struct trial *trial, enum finding_kind kind) {
  struct study *study = trial->study;
  const struct profile *profile = study->profile;
  uint64_t elapsed_us = study->graph.elapsed_us;
  curve_seal(&trial->changed, 1);
  struct stretch stretch =
      curve_peak(&trial->changed,
                 LEAST_SHARE_OF_AVERAGE * curve_area_us(&trial->changed) / (double)elapsed_us);
  uint64_t offset_us = profile_start_unix_us(profile) - profile_origin_unix_us(profile);
  uint32_t frame = trial->blame.worst.frame;
  struct finding finding = {
      .kind = kind,
      .cost_us = (uint64_t)trial->saving_us,
      .function = frame != 0 ? profile_stack(profile, frame)->function : 0,
      .line = frame != 0 ? profile_stack(profile, frame)->line : 0,
      .since_us = offset_us + stretch.start_us,
      .until_us = offset_us + (stretch.end_us < elapsed_us ? stretch.end_us : elapsed_us),
      .text = trial->text,
  };
  trial->has_failed |= trial->text.has_failed;
  trial->text = (struct buffer){0};
  list_processes(trial, stretch, &finding);
  for (uint32_t i = 0; i < study->graph.node_count; i++) {
    study->nodes[i].is_explained |=
        2 * curve_mean(&trial->changed, node_stretch(&study->graph.nodes[i])) > 1;
  }
  return finding;
}

void trial_free(struct trial *trial) {
  scenario_free(&trial->scenario);
  (void)curve_free(&trial->changed);
  (void)blame_free(&trial->blame);
  buffer_free(&trial->text);
  free(trial->is_involved);
  *trial = (struct trial){0};
}
