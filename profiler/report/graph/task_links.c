/* Finds what each task waited for before it began, and who waited for its end. Pools reach their
 * workers in many ways, some of which no hook sees, so this goes by the tasks' own times. */
#include <stdlib.h>

#include "profiler/report/graph/builder.h"

enum {
  /* A pool that has work hands it to a free worker within this time. */
  PROMPT_DISPATCH_US = 20000,
};

/* A task, as one of a pool or of a leader. */
struct ending {
  uint32_t owner;
  uint32_t task;
  uint64_t end_us;
  uint64_t first_start_us; /* The first submission or start, of this task and the owner's that end
                              later. */
};

struct endings {
  const struct ending *items;
  uint32_t count;
};

static int compare_endings(const void *one, const void *other) {
  const struct ending *first = one;
  const struct ending *second = other;
  int order = order_of(first->owner, second->owner);
  order = order != 0 ? order : order_of(first->end_us, second->end_us);
  return order != 0 ? order : order_of(first->task, second->task);
}

static uint32_t count_until(struct endings endings, uint32_t owner, uint64_t time_us) {
  const struct ending wanted = {owner, UINT32_MAX, time_us, 0};
  uint32_t low = 0;
  uint32_t high = endings.count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (compare_endings(&endings.items[middle], &wanted) < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static struct endings endings_of(struct endings all, uint32_t owner) {
  uint32_t first = count_until(all, owner - 1, UINT64_MAX);
  return (struct endings){&all.items[first], count_until(all, owner, UINT64_MAX) - first};
}

static struct endings sort_endings(const struct builder *builder, struct ending *items,
                                   bool is_by_pool) {
  const struct graph *graph = builder->graph;
  for (uint32_t i = 0; i < graph->task_count; i++) {
    const struct graph_task *task = &graph->tasks[i];
    uint64_t submitted_unix_us = task->row->submitted_unix_us;
    uint64_t start_us =
        submitted_unix_us != 0 ? builder_time_us(builder, submitted_unix_us) : task->start_us;
    items[i] = (struct ending){is_by_pool ? graph->lanes[task->lane].pool : task->leader, i,
                               task->end_us, start_us};
  }
  qsort(items, graph->task_count, sizeof(*items), compare_endings);
  for (uint32_t i = graph->task_count; i > 1; i--) {
    if (items[i - 2].owner == items[i - 1].owner) {
      items[i - 2].first_start_us =
          earlier(items[i - 2].first_start_us, items[i - 1].first_start_us);
    }
  }
  return (struct endings){items, graph->task_count};
}

static void link_ending(struct builder *builder, uint32_t target, const struct ending *ending) {
  builder_link(builder, (struct link){target, builder->graph->tasks[ending->task].lane,
                                      ending->task + 1, ending->end_us});
}

/* `place` counts the pool's tasks that began before this one. A task that found a seat free for
 * long was not ready earlier, so something else held it back. */
static void link_dispatch(struct builder *builder, uint32_t pool_id, struct endings endings,
                          uint32_t place) {
  struct graph *graph = builder->graph;
  const struct pool *pool = &graph->pools[pool_id - 1];
  const struct graph_task *task = &graph->tasks[graph->task_order[pool->first_order + place]];
  const struct profile_task *row = task->row;
  struct node *gate = &graph->nodes[task->first_node];
  uint64_t free_us = place >= pool->width ? endings.items[place - pool->width].end_us : 0;
  uint64_t ready_us = later(free_us, earlier(gate->start_us, task->start_us));
  gate->delay_us = (double)(later(gate->end_us, ready_us) - ready_us);

  uint32_t submitter = builder->thread_lanes[row->submitting_thread];
  bool is_submitted =
      row->submitted_unix_us != 0 && submitter != 0 && submitter != task->lane + 1 &&
      (submitter == task->leader || graph->places[row->submitting_stack].inner_frame != 0);
  if (is_submitted) {
    uint64_t submitted_us = earlier(builder_time_us(builder, row->submitted_unix_us), gate->end_us);
    builder_link(builder, (struct link){task->first_node, submitter - 1, 0, submitted_us});
    free_us = later(free_us, submitted_us);
  }
  if (place < pool->width && is_submitted) {
    free_us = later(free_us, gate->start_us);
  }
  if (task->start_us < free_us + PROMPT_DISPATCH_US && (is_submitted || place > 0)) {
    return;
  }
  bool has_ender = builder_link_ender(builder, task->first_node);
  uint32_t ended_count = count_until(endings, pool_id, task->start_us);
  if (!has_ender && ended_count > 0 && endings.items[ended_count - 1].end_us > free_us) {
    link_ending(builder, task->first_node, &endings.items[ended_count - 1]);
  }
  if (!is_submitted && task->leader != 0) {
    builder_link(builder, (struct link){task->first_node, task->leader - 1, 0, gate->end_us});
  }
}

static bool may_wait_for_tasks(const struct graph *graph, const struct node *node) {
  struct place place = graph->places[node->stack];
  bool is_blocked =
      node->activity == ACTIVITY_BLOCKED && node->kind != NODE_LOCK && node->kind != NODE_DISPATCH;
  return node->kind == NODE_END || (is_blocked && (place.is_in_plumbing || place.is_in_event_loop));
}

static bool has_running_task(struct endings endings, uint32_t ended_count,
                             const struct node *node) {
  return ended_count < endings.count && endings.items[ended_count].first_start_us < node->end_us;
}

/* While tasks still run, a wait that nobody ended is one round of polling, and takes no time of its
 * own. */
static void make_gate(struct node *node, enum node_kind kind, bool is_polling) {
  node->kind = node->kind == NODE_WORK || node->kind == NODE_HANDOFF ? kind : node->kind;
  node->delay_us = is_polling && node->wait == NULL ? 0 : node->delay_us;
}

/* A leader's wait is for all of its tasks that had ended by then. */
static void link_leader(struct builder *builder, uint32_t lane, uint32_t leader_id,
                        struct endings endings) {
  struct graph *graph = builder->graph;
  uint32_t linked_count = 0;
  for (uint32_t i = graph->lanes[lane].first_node; i < graph->lanes[lane].end_node; i++) {
    struct node *node = &graph->nodes[i];
    if (!may_wait_for_tasks(graph, node)) {
      continue;
    }
    uint32_t ended_count = count_until(endings, leader_id, node->end_us);
    bool is_running = has_running_task(endings, ended_count, node);
    if (is_running || ended_count > linked_count) {
      make_gate(node, NODE_RESULTS, is_running);
    }
    for (; linked_count < ended_count; linked_count++) {
      link_ending(builder, i, &endings.items[linked_count]);
    }
  }
}

/* A leader whose submissions are unknown may be a server, such as Celery's, for which the process
 * that started it submits tasks and waits. */
static void link_client(struct builder *builder, uint32_t lane, struct endings all) {
  const struct graph *graph = builder->graph;
  struct endings endings = endings_of(all, lane + 1);
  uint32_t client = builder_parent_lane(builder, graph->lanes[lane].process, true);
  const struct profile_task *first = graph->tasks[endings.items[0].task].row;
  if (client != 0 && graph->places[first->submitting_stack].inner_frame == 0 &&
      graph->lanes[client - 1].pool == 0 && endings_of(all, client).count == 0 &&
      !graph->lanes[client - 1].is_client) {
    graph->lanes[client - 1].is_client = true;
    link_leader(builder, client - 1, lane + 1, endings);
  }
}

/* A library's threads beside a leader are woken by its tasks' results. */
static void link_handler(struct builder *builder, uint32_t lane, uint32_t leader_id,
                         struct endings endings) {
  struct graph *graph = builder->graph;
  for (uint32_t i = graph->lanes[lane].first_node; i < graph->lanes[lane].end_node; i++) {
    struct node *node = &graph->nodes[i];
    if (node->kind != NODE_IDLE || node->wait != NULL) {
      continue;
    }
    uint32_t ended_count = count_until(endings, leader_id, node->end_us);
    make_gate(node, NODE_IDLE, has_running_task(endings, ended_count, node));
    if (ended_count > 0 && endings.items[ended_count - 1].end_us >= node->start_us) {
      link_ending(builder, i, &endings.items[ended_count - 1]);
    }
  }
}

bool task_links_find(struct builder *builder) {
  struct graph *graph = builder->graph;
  struct ending *items = calloc((size_t)graph->task_count + 1, sizeof(*items));
  if (items == NULL) {
    return false;
  }
  struct endings all = sort_endings(builder, items, true);
  for (uint32_t id = 1; id <= graph->pool_count; id++) {
    struct endings endings = endings_of(all, id);
    for (uint32_t place = 0; place < endings.count; place++) {
      link_dispatch(builder, id, endings, place);
    }
  }
  all = sort_endings(builder, items, false);
  for (uint32_t i = 0; i < graph->lane_count; i++) {
    uint32_t main_id = builder->process_lanes[graph->lanes[i].process];
    if (endings_of(all, i + 1).count > 0) {
      link_leader(builder, i, i + 1, endings_of(all, i + 1));
      link_client(builder, i, all);
    } else if (graph->lanes[i].pool == 0 && endings_of(all, main_id).count > 0) {
      link_handler(builder, i, main_id, endings_of(all, main_id));
    }
  }
  free(items);
  return true;
}
