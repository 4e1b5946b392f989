/* Links the waits of a profile that has no records of them or of tasks, as one of format 1. A
 * thread that waited in a library's plumbing is taken to have waited for the work that its process,
 * its children or its parent did meanwhile. */
#include <stdlib.h>

#include "profiler/report/graph/builder.h"

/* A thread that runs for less than this share of its life, such as a heartbeat, holds nobody up. */
#define LEAST_CPU_SHARE 0.02

enum {
  MAX_STEPS = 4 * 1024 * 1024, /* Waits that are left after this many stay plain delays. */
  MAX_LINKS = 256 * 1024,
};

struct relative {
  uint32_t first_child; /* The ids of main lanes, or 0. */
  uint32_t next_child;
  bool is_active;
};

struct guesser {
  struct builder *builder;
  struct relative *relatives; /* By lane. */
  size_t step_count;
  uint32_t gate; /* The last node of the wait. */
  uint64_t since_us;
};

static bool is_waiting(const struct graph *graph, const struct node *node) {
  struct place place = graph->places[node->stack];
  bool is_blocked = node->activity == ACTIVITY_BLOCKED || node->activity == ACTIVITY_STOPPED;
  return node->kind != NODE_WORK ||
         (is_blocked && place.is_in_plumbing && !place.is_in_event_loop && !place.is_launching);
}

static bool may_be_awaited(const struct guesser *guesser, const struct node *node) {
  const struct graph *graph = guesser->builder->graph;
  struct place place = graph->places[node->stack];
  bool ends_meanwhile = graph->lanes[node->lane].end_us <= graph->nodes[guesser->gate].end_us;
  if (is_waiting(graph, node) || node->stack == 0 || place.is_in_library_thread) {
    return false;
  }
  return place.is_in_pool || ends_meanwhile ||
         (node->activity != ACTIVITY_BLOCKED && guesser->relatives[node->lane].is_active);
}

/* Links the gate to the last work of each of the process's threads. False if there was none. */
static bool link_process(struct guesser *guesser, uint32_t main_id) {
  struct builder *builder = guesser->builder;
  const struct graph *graph = builder->graph;
  const struct node *gate = &graph->nodes[guesser->gate];
  bool is_linked = false;
  for (uint32_t id = main_id; id != 0; id = builder->next_siblings[id - 1]) {
    const struct lane *lane = &graph->lanes[id - 1];
    guesser->step_count++;
    if (id == gate->lane + 1 || lane->is_helper || lane->start_us >= gate->end_us) {
      continue;
    }
    for (uint32_t i = graph_node_at(graph, id - 1, gate->end_us);
         i > lane->first_node && graph->nodes[i].end_us > guesser->since_us;
         i--, guesser->step_count++) {
      if (may_be_awaited(guesser, &graph->nodes[i])) {
        uint64_t time_us = earlier(graph->nodes[i].end_us, gate->end_us);
        builder_link(builder, (struct link){guesser->gate, id - 1, 0, time_us});
        is_linked = true;
        break;
      }
    }
  }
  return is_linked;
}

static bool link_wait(struct guesser *guesser) {
  const struct builder *builder = guesser->builder;
  const struct node *gate = &builder->graph->nodes[guesser->gate];
  uint32_t process = builder->graph->lanes[gate->lane].process;
  uint32_t main_id = builder->process_lanes[process];
  bool is_linked = link_process(guesser, main_id);
  for (uint32_t id = guesser->relatives[main_id - 1].first_child; id != 0;
       id = guesser->relatives[id - 1].next_child) {
    is_linked |= link_process(guesser, id);
  }
  if (builder->graph->places[gate->stack].is_in_child) {
    is_linked |= link_process(guesser, builder_parent_lane(builder, process, true));
  }
  return is_linked || gate->kind == NODE_IDLE;
}

static bool needs_guess(const struct graph *graph, const struct node *node) {
  return node->kind == NODE_IDLE ? node->stack != 0
                                 : node->kind == NODE_WORK && is_waiting(graph, node);
}

/* Several nodes in a row may be one wait. */
static void link_lane(struct guesser *guesser, const struct lane *lane) {
  struct graph *graph = guesser->builder->graph;
  uint32_t first = lane->first_node;
  for (uint32_t i = first; i < lane->end_node && guesser->step_count < MAX_STEPS &&
                           guesser->builder->link_count < MAX_LINKS;
       i++) {
    if (!needs_guess(graph, &graph->nodes[i])) {
      first = i + 1;
    } else if (!needs_guess(graph, &graph->nodes[i + 1])) {
      guesser->gate = i;
      guesser->since_us = graph->nodes[first].start_us;
      for (bool is_linked = link_wait(guesser); is_linked && first <= i; first++) {
        struct node *node = &graph->nodes[first];
        node->kind = node->kind == NODE_WORK ? NODE_HANDOFF : node->kind;
        node->delay_us = first < i ? 0 : node->delay_us;
      }
    }
  }
}

static void find_relatives(struct guesser *guesser, uint32_t index) {
  const struct graph *graph = guesser->builder->graph;
  const struct lane *lane = &graph->lanes[index];
  double cpu_us = 0;
  for (uint32_t i = lane->first_node; i < lane->end_node; i++) {
    cpu_us += graph->nodes[i].cpu_us;
  }
  guesser->relatives[index].is_active =
      lane->is_main || cpu_us >= LEAST_CPU_SHARE * (double)(lane->end_us - lane->start_us);
  uint32_t parent = lane->is_main ? builder_parent_lane(guesser->builder, lane->process, true) : 0;
  if (parent != 0) {
    guesser->relatives[index].next_child = guesser->relatives[parent - 1].first_child;
    guesser->relatives[parent - 1].first_child = index + 1;
  }
}

bool guessed_links_find(struct builder *builder) {
  const struct graph *graph = builder->graph;
  if (graph->profile->waits.count > 0 || graph->task_count > 0) {
    return true;
  }
  struct guesser guesser = {
      .builder = builder,
      .relatives = calloc((size_t)graph->lane_count + 1, sizeof(*guesser.relatives)),
  };
  if (guesser.relatives == NULL) {
    return false;
  }
  for (uint32_t i = 0; i < graph->lane_count; i++) {
    find_relatives(&guesser, i);
  }
  for (uint32_t i = 0; i < graph->lane_count; i++) {
    if (!graph->lanes[i].is_helper) {
      link_lane(&guesser, &graph->lanes[i]);
    }
  }
  free(guesser.relatives);
  return true;
}
