#include "profiler/report/graph/graph.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/report/analysis/cores.h"
#include "profiler/report/graph/builder.h"

void builder_link(struct builder *builder, struct link link) {
  if (!array_reserve(&builder->links, &builder->link_capacity, builder->link_count + 1,
                     sizeof(link))) {
    builder->has_failed = true;
    return;
  }
  builder->links[builder->link_count++] = link;
}

bool builder_link_ender(struct builder *builder, uint32_t target) {
  const struct node *gate = &builder->graph->nodes[target];
  uint32_t ender = gate->wait != NULL ? builder_ender(builder, gate->wait) : 0;
  bool is_passive = gate->kind == NODE_JOIN || gate->kind == NODE_IDLE;
  if (ender == 0 || (is_passive && builder->graph->lanes[ender - 1].is_periodic)) {
    return false;
  }
  uint64_t release_unix_us = gate->wait->release_unix_us;
  uint64_t time_us =
      release_unix_us != 0 ? builder_time_us(builder, release_unix_us) : gate->end_us;
  builder_link(builder, (struct link){target, ender - 1, 0, earlier(time_us, gate->end_us)});
  return true;
}

bool graph_build(struct graph *graph, const struct profile *profile, const struct roles *roles,
                 const struct place *places) {
  *graph = (struct graph){.profile = profile,
                          .roles = roles,
                          .places = places,
                          .elapsed_us = profile_elapsed_us(profile)};
  struct builder builder = {.graph = graph, .origin_unix_us = profile_start_unix_us(profile)};
  bool is_done = cores_count(profile, roles, &graph->cores) && lanes_find(&builder) &&
                 pools_find(&builder) && nodes_lay_out(&builder) && task_links_find(&builder) &&
                 guessed_links_find(&builder) && thread_links_find(&builder) &&
                 !builder.has_failed && edges_resolve(&builder) && locks_find_holders(&builder) &&
                 gil_find_holders(&builder);
  free(builder.thread_lanes);
  free(builder.process_lanes);
  free(builder.next_siblings);
  free(builder.is_gate_stack);
  free(builder.links);
  return is_done;
}

uint32_t graph_node_at(const struct graph *graph, uint32_t lane, uint64_t time_us) {
  uint32_t low = graph->lanes[lane].first_node;
  uint32_t high = graph->lanes[lane].end_node - 1;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (graph->nodes[middle].end_us < time_us) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

void graph_free(struct graph *graph) {
  free(graph->nodes);
  free(graph->edges);
  free(graph->lanes);
  free(graph->tasks);
  free(graph->task_order);
  free(graph->pools);
  free(graph->has_known_holders);
  *graph = (struct graph){0};
}
