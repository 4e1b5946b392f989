#include "profiler/report/graph/scenario.h"

#include <stdlib.h>

bool scenario_begin(struct scenario *scenario, const struct graph *graph, double cores) {
  *scenario = (struct scenario){
      .cores = cores,
      .nodes = calloc((size_t)graph->node_count + 1, sizeof(*scenario->nodes)),
      .workers = calloc((size_t)graph->pool_count + 1, sizeof(*scenario->workers)),
      .pieces = calloc((size_t)graph->task_count + 1, sizeof(*scenario->pieces)),
  };
  if (scenario->nodes == NULL || scenario->workers == NULL || scenario->pieces == NULL) {
    return false;
  }
  for (uint32_t i = 0; i < graph->node_count; i++) {
    scenario->nodes[i] = (struct node_change){.factor = 1, .width = 1};
  }
  for (uint32_t i = 0; i < graph->pool_count; i++) {
    scenario->workers[i] = graph->pools[i].width;
  }
  for (uint32_t i = 0; i < graph->task_count; i++) {
    scenario->pieces[i] = 1;
  }
  return true;
}

void scenario_free(struct scenario *scenario) {
  free(scenario->nodes);
  free(scenario->workers);
  free(scenario->pieces);
  *scenario = (struct scenario){0};
}
