/* Threads take turns at the GIL while cores are free. */
#include "profiler/report/findings/kinds.h"

/* A thread that runs for less than this share of its wait for the GIL only wakes now and then, as a
 * heartbeat does, unless it is one of so many that nobody gets more. */
#define LEAST_TURN_SHARE 0.1

static bool is_held_up(const struct study *study, uint32_t index) {
  const struct lane *lane = &study->graph.lanes[index];
  double waited_us = 0;
  for (uint32_t i = lane->first_node; i < lane->end_node; i++) {
    waited_us +=
        study_open_use(study, i) == USE_GIL ? (double)node_length_us(&study->graph.nodes[i]) : 0;
  }
  double turn_us = waited_us / (study_group_of(study, index)->width + 1);
  return waited_us > 0 &&
         (lane->is_main || study->lanes[index].cpu_us >= LEAST_TURN_SHARE * turn_us);
}

void gil_try(struct trial *trial) {
  const struct study *study = trial->study;
  const struct graph *graph = &study->graph;
  unsigned count = 0;
  unsigned pool_count = 0;
  for (uint32_t lane = 0; lane < graph->lane_count; lane++) {
    if (!is_held_up(study, lane)) {
      continue;
    }
    count++;
    pool_count += study_group_of(study, lane)->kind == GROUP_POOL;
    for (uint32_t i = graph->lanes[lane].first_node; i < graph->lanes[lane].end_node; i++) {
      const struct node *node = &graph->nodes[i];
      trial_adjust(trial, i)->skips_gil = study->nodes[i].use == USE_WORK;
      if (study_open_use(study, i) == USE_GIL) {
        (void)trial_change(trial, i);
        trial_blame(trial, study_frame_of(study, node->stack), (double)node_length_us(node));
      }
    }
  }
  if (trial_pays(trial)) {
    buffer_format(&trial->text,
                  "%u thread%s waited %.2f s in all for the GIL instead of using more cores. %s",
                  count, plural(count), seconds_of(trial->blame.total_us),
                  2 * pool_count > count ? "Run these tasks in a pool of processes."
                                         : "Run this in processes instead of threads.");
  }
}
