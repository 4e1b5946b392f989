#include "profiler/report/graph/path.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/report/graph/builder.h"

/* Goes back in time from the end of the run. */
struct walk {
  struct path *path;
  uint64_t time_us;
  bool has_failed;
};

static void go_back(struct walk *walk, const struct node *node, uint64_t time_us) {
  struct path *path = walk->path;
  if (time_us >= walk->time_us) {
    return;
  }
  if (array_reserve(&path->legs, &path->capacity, path->count + 1, sizeof(*path->legs))) {
    path->legs[path->count++] = (struct leg){node, time_us, walk->time_us};
  } else {
    walk->has_failed = true;
  }
  walk->time_us = time_us;
}

/* Where the gate's edges up to this time end. A leader's gate has an edge for each task, and the
 * walk may come back to it as often. */
static uint32_t end_of_edges(const struct graph *graph, const struct node *gate, uint64_t time_us) {
  uint32_t low = gate->first_edge;
  uint32_t high = gate[1].first_edge;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (graph->edges[middle].time_us <= time_us) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/* The gate's latest edge up to this time, if the gate really waited for it. Else NULL. */
static const struct edge *find_cause(const struct graph *graph, uint32_t index, uint64_t time_us) {
  const struct node *gate = &graph->nodes[index];
  const struct edge *cause = NULL;
  for (uint32_t i = end_of_edges(graph, gate, time_us); cause == NULL && i > gate->first_edge;
       i--) {
    const struct edge *edge = &graph->edges[i - 1];
    cause = graph->nodes[edge->source].lane != gate->lane ? edge : NULL;
  }
  bool is_first = index == graph->lanes[gate->lane].first_node;
  return cause != NULL && (is_first || cause->time_us > gate->start_us) ? cause : NULL;
}

/* Returns the id of the node at which the walk goes on, or 0 at the start of the run. */
static uint32_t pass_node(struct walk *walk, const struct graph *graph, uint32_t index) {
  const struct node *node = &graph->nodes[index];
  const struct lane *lane = &graph->lanes[node->lane];
  const struct edge *cause = find_cause(graph, index, walk->time_us);
  if (cause != NULL) {
    /* Every jump goes back in time, so the walk cannot circle. */
    go_back(walk, node, earlier(cause->time_us, walk->time_us - 1));
    return graph_node_at(graph, graph->nodes[cause->source].lane, walk->time_us) + 1;
  }
  go_back(walk, node, node->start_us);
  if (index > lane->first_node) {
    return index;
  }
  if (lane->starter == 0 || walk->time_us == 0) {
    return 0;
  }
  go_back(walk, node, earlier(walk->time_us - 1, graph->lanes[lane->starter - 1].end_us));
  return graph_node_at(graph, lane->starter - 1, walk->time_us) + 1;
}

bool path_find(struct path *path, const struct graph *graph) {
  *path = (struct path){0};
  struct walk walk = {.path = path, .time_us = graph->elapsed_us};
  uint32_t id = graph->last_lane != 0 ? graph->lanes[graph->last_lane - 1].end_node : 0;
  if (id != 0) {
    go_back(&walk, NULL, graph->nodes[id - 1].end_us);
  }
  while (id != 0 && walk.time_us > 0) {
    id = pass_node(&walk, graph, id - 1);
  }
  go_back(&walk, NULL, 0);
  for (size_t i = 0; i < path->count / 2; i++) {
    struct leg leg = path->legs[i];
    path->legs[i] = path->legs[path->count - 1 - i];
    path->legs[path->count - 1 - i] = leg;
  }
  return !walk.has_failed;
}

void path_free(struct path *path) {
  free(path->legs);
  *path = (struct path){0};
}
