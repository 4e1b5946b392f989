/* Pickling and passing tasks, results and other data takes much of the run. */
#include "profiler/report/findings/kinds.h"

/* Below this much CPU time for each task, it is the number of messages that costs, not their size.
 */
#define LARGE_MESSAGE_US 1000.0

/* Pools send from threads of their own, for the line at which their leader waits. */
static uint32_t find_sender(const struct study *study, const struct node *node) {
  uint32_t frame = study->places[node->stack].outer_frame;
  if (frame != 0 && !study->places[frame].is_pickling) {
    return study->places[node->stack].step_frame;
  }
  uint32_t main_id = study->main_lanes[study->graph.lanes[node->lane].process];
  uint32_t leader = study_group_of(study, main_id != 0 ? main_id - 1 : node->lane)->leader;
  return study_frame_of(study, study_node_beside(study, leader, node)->stack);
}

/* Those who wait for data while it is being sent would not have to. */
static void shorten_waits(struct trial *trial) {
  const struct study *study = trial->study;
  struct curve sending = {0};
  for (uint32_t i = 0; i < study->graph.node_count; i++) {
    if (study_open_use(study, i) == USE_SEND) {
      curve_add(&sending, node_stretch(&study->graph.nodes[i]), 1);
    }
  }
  curve_seal(&sending, 1);
  for (uint32_t i = 0; i < study->graph.node_count; i++) {
    const struct node *node = &study->graph.nodes[i];
    if (study_open_use(study, i) == USE_WAIT && node->delay_us > 0) {
      trial_adjust(trial, i)->factor = (float)(1 - curve_mean(&sending, node_stretch(node)));
    }
  }
  trial->has_failed |= !curve_free(&sending);
}

static const char *choose_cure(const struct graph *graph, double cpu_us) {
  double count = 0;
  for (uint32_t i = 0; i < graph->task_count; i++) {
    const struct graph_task *task = &graph->tasks[i];
    count += task->row->is_estimate ? (double)task->count : 1;
  }
  if (count == 0) {
    return "Send paths, indices or shared memory instead of data, and small tasks in batches.";
  }
  return cpu_us < LARGE_MESSAGE_US * count
             ? "The tasks are too small to be sent one by one: send them in chunks or batches."
             : "Send paths, indices or shared memory instead of the data.";
}

void serialization_try(struct trial *trial) {
  const struct study *study = trial->study;
  double task_us = 0;
  bool has_child = false;
  for (uint32_t i = 0; i < study->graph.node_count; i++) {
    const struct node *node = &study->graph.nodes[i];
    const struct group *group = study_group_of(study, node->lane);
    bool is_child = group->kind > GROUP_LEADER && !group->is_of_threads;
    has_child |= is_child;
    if (study_open_use(study, i) == USE_SEND) {
      trial_change(trial, i)->factor = 0;
      trial_blame(trial, find_sender(study, node), node->cpu_us);
    } else if (study->nodes[i].use == USE_WORK && is_child) {
      task_us += node->cpu_us;
    }
  }
  if (!has_child || !trial_matters(trial, trial->blame.total_us)) {
    return;
  }
  shorten_waits(trial);
  if (trial_pays(trial)) {
    buffer_format(&trial->text,
                  "Pickling and passing data took %.2f s of CPU, for %.2f s of work in tasks. %s",
                  seconds_of(trial->blame.total_us), seconds_of(task_us),
                  choose_cure(&study->graph, trial->blame.total_us));
  }
}
