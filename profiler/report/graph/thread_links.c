/* Finds who started each lane, who waited for its end, and who ended its waits. */
#include <stdlib.h>

#include "profiler/report/graph/builder.h"

enum {
  MAX_SEARCHED_THREADS = 64,
  /* A thread that starts another may wait for it at once. */
  JUST_BLOCKED_US = 5000,
};

struct offspring {
  uint32_t starter;
  uint32_t lane;
  uint64_t end_us;
};

static int compare_offspring(const void *one, const void *other) {
  const struct offspring *first = one;
  const struct offspring *second = other;
  int order = order_of(first->starter, second->starter);
  order = order != 0 ? order : order_of(first->end_us, second->end_us);
  return order != 0 ? order : order_of(first->lane, second->lane);
}

/* For how long the lane had been blocked at that time, or would be, whichever is less. */
static uint64_t time_from_work_us(const struct graph *graph, uint32_t lane, uint64_t time_us) {
  const struct node *node = &graph->nodes[graph_node_at(graph, lane, time_us)];
  if (time_us <= graph->lanes[lane].start_us || time_us > graph->lanes[lane].end_us) {
    return UINT64_MAX;
  }
  return node->activity != ACTIVITY_BLOCKED
             ? 0
             : earlier(time_us - node->start_us, node->end_us - time_us);
}

/* The profile does not say which thread it was, so it is the one that was most nearly awake. */
static uint32_t find_starter(const struct builder *builder, uint32_t main_id, uint64_t time_us) {
  uint32_t best = main_id;
  uint64_t best_us = UINT64_MAX;
  uint32_t id = main_id;
  for (unsigned count = 0; id != 0 && count < MAX_SEARCHED_THREADS && best_us > JUST_BLOCKED_US;
       count++) {
    uint64_t distance_us = time_from_work_us(builder->graph, id - 1, time_us);
    best = distance_us < best_us ? id : best;
    best_us = earlier(distance_us, best_us);
    id = builder->next_siblings[id - 1];
  }
  return best;
}

static bool runs_users_code(const struct graph *graph, uint32_t first_node, uint32_t end_node) {
  for (uint32_t i = first_node; i < end_node; i++) {
    if (graph->nodes[i].kind == NODE_WORK &&
        graph->places[graph->nodes[i].stack].inner_frame != 0) {
      return true;
    }
  }
  return false;
}

static void link_start(struct builder *builder, uint32_t index) {
  struct graph *graph = builder->graph;
  struct lane *lane = &graph->lanes[index];
  uint32_t main_id = builder->process_lanes[lane->process];
  uint64_t time_us = lane->start_us;
  if (lane->is_main) {
    uint64_t call_unix_us = profile_process(graph->profile, lane->process)->start_call_unix_us;
    main_id = builder_parent_lane(builder, lane->process, false);
    /* For a child that is not profiled, that call may be an earlier one at the same line. */
    if (call_unix_us != 0 && lane->thread != 0) {
      time_us = earlier(builder_time_us(builder, call_unix_us), time_us);
    }
  }
  lane->starter = find_starter(builder, main_id, time_us);
  struct node *start = &graph->nodes[lane->first_node];
  if (start->kind != NODE_START) {
    return;
  }
  /* A lane that does nothing for the program must not hold a replay up by starting late. */
  bool is_needed = lane->starter == 0 || lane->thread == 0 || lane->pool != 0 ||
                   runs_users_code(graph, lane->first_node, lane->end_node);
  start->delay_us = (double)(is_needed ? lane->start_us : lane->start_us - time_us);
  if (lane->starter != 0) {
    builder_link(builder, (struct link){lane->first_node, lane->starter - 1, 0, time_us});
  }
}

/* Whether its starter can have waited for it: it was not killed, or left running as a daemon. */
static bool has_ended_itself(const struct builder *builder, const struct lane *lane) {
  const struct graph *graph = builder->graph;
  const struct profile_process *process = profile_process(graph->profile, lane->process);
  if (lane->is_helper || lane->is_periodic || lane->starter == 0) {
    return false;
  }
  const struct node *last = &graph->nodes[lane->end_node - 2];
  return lane->is_main
             ? process->has_ended && process->memory.death.signal == 0
             : last->stack != 0 && !graph->places[last->stack].is_in_library_thread &&
                   lane->end_us + JUST_BLOCKED_US < builder_time_us(builder, process->end_unix_us);
}

/* A join that finds its thread or child gone does not wait, and leaves no record. So a join is
 * taken to be for all that the lane has started and that has ended by then. */
static void link_joins(struct builder *builder, const struct offspring *offspring, size_t count) {
  const struct graph *graph = builder->graph;
  uint32_t node = 0;
  for (size_t i = 0; i < count; i++) {
    const struct lane *starter = &graph->lanes[offspring[i].starter - 1];
    node = (uint32_t)later(i > 0 && offspring[i - 1].starter == offspring[i].starter ? node : 0,
                           starter->first_node);
    while (node < starter->end_node &&
           (graph->nodes[node].end_us < offspring[i].end_us ||
            (graph->nodes[node].kind != NODE_JOIN && graph->nodes[node].kind != NODE_END))) {
      node++;
    }
    if (node < starter->end_node) {
      builder_link(builder, (struct link){node, offspring[i].lane, 0, offspring[i].end_us});
    }
  }
}

/* A shell or a build tool mostly waits for its children, and starts each when the last has ended.
 */
static void link_steps_of_unprofiled(struct builder *builder, const struct offspring *offspring,
                                     size_t count) {
  struct graph *graph = builder->graph;
  for (size_t i = 0; i < count; i++) {
    const struct lane *starter = &graph->lanes[offspring[i].starter - 1];
    const struct lane *lane = &graph->lanes[offspring[i].lane];
    struct node *life = &graph->nodes[starter->first_node + 1];
    if (starter->thread != 0 || 2 * life->cpu_us > (double)node_length_us(life)) {
      continue;
    }
    life->kind = NODE_JOIN;
    if (i > 0 && offspring[i - 1].starter == offspring[i].starter &&
        offspring[i - 1].end_us <= lane->start_us) {
      builder_link(builder, (struct link){lane->first_node, offspring[i - 1].lane, 0,
                                          offspring[i - 1].end_us});
    }
  }
}

/* An idle wait whose end has no known cause keeps its place beside the lane's starter, and takes
 * time of its own only if the user's code follows, as in a timer. A worker's
 * waits between its tasks are the pool's business. */
static void link_waits(struct builder *builder, uint32_t index) {
  const struct graph *graph = builder->graph;
  const struct lane *lane = &graph->lanes[index];
  uint32_t after_tasks = lane->pool != 0 ? graph->tasks[lane->end_task - 1].end_node : 0;
  if (after_tasks != 0) {
    builder_link(builder, (struct link){after_tasks, index, lane->end_task,
                                        graph->nodes[after_tasks].start_us});
  }
  for (uint32_t i = lane->first_node; i < lane->end_node; i++) {
    struct node *node = &graph->nodes[i];
    if (node->kind == NODE_IDLE && i < after_tasks) {
      node->delay_us = 0;
    } else if (node->kind != NODE_DISPATCH && !builder_link_ender(builder, i) &&
               node->kind == NODE_IDLE && lane->starter != 0 && node->delay_us > 0) {
      builder_link(builder, (struct link){i, lane->starter - 1, 0, node->end_us - 1});
      bool is_timer = runs_users_code(graph, i + 1, (uint32_t)earlier(i + 3, lane->end_node));
      node->delay_us = is_timer ? node->delay_us : 0;
    }
  }
}

bool thread_links_find(struct builder *builder) {
  const struct graph *graph = builder->graph;
  struct offspring *offspring = calloc((size_t)graph->lane_count + 1, sizeof(*offspring));
  if (offspring == NULL) {
    return false;
  }
  size_t count = 0;
  for (uint32_t i = 0; i < graph->lane_count; i++) {
    link_start(builder, i);
    link_waits(builder, i);
    if (has_ended_itself(builder, &graph->lanes[i])) {
      offspring[count++] = (struct offspring){graph->lanes[i].starter, i, graph->lanes[i].end_us};
    }
  }
  qsort(offspring, count, sizeof(*offspring), compare_offspring);
  link_steps_of_unprofiled(builder, offspring, count);
  link_joins(builder, offspring, count);
  free(offspring);
  return true;
}
