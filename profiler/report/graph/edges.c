/* Turns links into edges: cuts the work at each link's time, so that a whole node is its source. */
#include <stdlib.h>

#include "profiler/report/graph/builder.h"

enum {
  /* The end of a wait that only samples show is known to about this. */
  WAKE_ERROR_US = 2000,
};

static int compare_sources(const void *one, const void *other) {
  const struct link *first = one;
  const struct link *second = other;
  int order = order_of(first->lane, second->lane);
  return order != 0 ? order : order_of(first->time_us, second->time_us);
}

/* Moves the part of `rest` before this time into a node of its own. */
static struct node cut_off(struct node *rest, uint64_t time_us) {
  struct node part = *rest;
  double share = (double)(time_us - rest->start_us) / (double)node_length_us(rest);
  part.end_us = time_us;
  part.cpu_us *= share;
  part.delay_us *= share;
  rest->start_us = time_us;
  rest->cpu_us -= part.cpu_us;
  rest->delay_us -= part.delay_us;
  return part;
}

/* `places` gets each old node's index among the new ones. Returns their count. */
static uint32_t cut_nodes(const struct builder *builder, struct node *nodes, uint32_t *places) {
  const struct graph *graph = builder->graph;
  const struct link *link = builder->links;
  size_t left = builder->link_count;
  uint32_t count = 0;
  for (uint32_t i = 0; i < graph->node_count; i++) {
    struct node rest = graph->nodes[i];
    places[i] = count;
    for (; left > 0 &&
           (link->lane < rest.lane || (link->lane == rest.lane && link->time_us < rest.end_us));
         link++, left--) {
      if (link->lane == rest.lane && rest.kind == NODE_WORK && link->time_us > rest.start_us) {
        nodes[count++] = cut_off(&rest, link->time_us);
      }
    }
    nodes[count++] = rest;
  }
  places[graph->node_count] = count;
  return count;
}

static void renumber(struct builder *builder, const uint32_t *places) {
  struct graph *graph = builder->graph;
  for (uint32_t i = 0; i < graph->lane_count; i++) {
    graph->lanes[i].first_node = places[graph->lanes[i].first_node];
    graph->lanes[i].end_node = places[graph->lanes[i].end_node];
  }
  for (uint32_t i = 0; i < graph->task_count; i++) {
    graph->tasks[i].first_node = places[graph->tasks[i].first_node];
    graph->tasks[i].end_node = places[graph->tasks[i].end_node];
  }
  for (size_t i = 0; i < builder->link_count; i++) {
    builder->links[i].target = places[builder->links[i].target];
  }
}

/* A lane does nothing inside a gate, so there the source is the node before it. */
static struct edge edge_of(const struct graph *graph, const struct link *link) {
  if (link->task != 0) {
    return (struct edge){graph->tasks[link->task - 1].end_node - 1, link->target, link->time_us};
  }
  const struct lane *lane = &graph->lanes[link->lane];
  uint32_t index = link->time_us >= lane->end_us ? lane->end_node - 1
                                                 : graph_node_at(graph, link->lane, link->time_us);
  const struct node *node = &graph->nodes[index];
  bool is_inside = index > lane->first_node && link->time_us < node->end_us;
  bool may_have_woken =
      node->wait == NULL && node->end_us <= graph->nodes[link->target].end_us &&
      node->end_us - link->time_us <= earlier(WAKE_ERROR_US, node_length_us(node) / 2);
  if (is_inside && !may_have_woken) {
    node = &graph->nodes[--index];
  }
  return (struct edge){index, link->target, earlier(link->time_us, node->end_us)};
}

/* Sorts the edges by target as it makes them. */
static void add_edges(const struct builder *builder) {
  struct graph *graph = builder->graph;
  for (size_t i = 0; i < builder->link_count; i++) {
    graph->nodes[builder->links[i].target].first_edge++;
  }
  for (uint32_t i = 1; i <= graph->node_count; i++) {
    graph->nodes[i].first_edge += graph->nodes[i - 1].first_edge;
  }
  for (size_t i = 0; i < builder->link_count; i++) {
    struct edge edge = edge_of(graph, &builder->links[i]);
    struct node *gate = &graph->nodes[edge.target];
    graph->edges[--gate->first_edge] = edge;
    double wake_us = (double)(later(gate->end_us, edge.time_us) - edge.time_us);
    gate->delay_us = gate->kind != NODE_WORK && wake_us < gate->delay_us ? wake_us : gate->delay_us;
  }
  graph->edge_count = (uint32_t)builder->link_count;
}

static int compare_edges(const void *one, const void *other) {
  const struct edge *first = one;
  const struct edge *second = other;
  int order = order_of(first->time_us, second->time_us);
  return order != 0 ? order : order_of(first->source, second->source);
}

static void sort_edges_of_gates(struct graph *graph) {
  for (const struct node *gate = graph->nodes; gate < &graph->nodes[graph->node_count]; gate++) {
    qsort(&graph->edges[gate->first_edge], gate[1].first_edge - gate->first_edge,
          sizeof(*graph->edges), compare_edges);
  }
}

bool edges_resolve(struct builder *builder) {
  struct graph *graph = builder->graph;
  struct node *nodes = calloc(graph->node_count + builder->link_count + 1, sizeof(*nodes));
  uint32_t *places = calloc((size_t)graph->node_count + 1, sizeof(*places));
  graph->edges = calloc(builder->link_count + 1, sizeof(*graph->edges));
  bool is_done = nodes != NULL && places != NULL && graph->edges != NULL;
  if (is_done) {
    if (builder->link_count > 0) {
      qsort(builder->links, builder->link_count, sizeof(*builder->links), compare_sources);
    }
    graph->node_count = cut_nodes(builder, nodes, places);
    free(graph->nodes);
    graph->nodes = nodes;
    renumber(builder, places);
    add_edges(builder);
    sort_edges_of_gates(graph);
  } else {
    free(nodes);
  }
  free(places);
  return is_done;
}
