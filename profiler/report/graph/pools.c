/* Puts the profile's tasks in their lanes, and finds each pool's workers and leaders. */
#include <stdlib.h>

#include "profiler/report/graph/builder.h"

enum {
  /* Past about this many, tasks that a worker ran back to back are taken as one. */
  MOST_TASKS = 64 * 1024,
  BACK_TO_BACK_DIVISOR = 8,
};

/* Something that belongs to a pool, and has a time. */
struct member {
  uint32_t pool;
  uint32_t index;
  uint64_t time_us;
};

static int compare_members(const void *one, const void *other) {
  const struct member *first = one;
  const struct member *second = other;
  int order = order_of(first->pool, second->pool);
  order = order != 0 ? order : order_of(first->time_us, second->time_us);
  return order != 0 ? order : order_of(first->index, second->index);
}

static bool continues_task(const struct graph *graph, const struct graph_task *task,
                           const struct profile_task *row) {
  const struct profile_task *last = row - 1;
  size_t most_rows = graph->profile->tasks.count / MOST_TASKS + 1;
  uint64_t most_gap_us = (row->end_unix_us - row->start_unix_us) / BACK_TO_BACK_DIVISOR;
  return row->continues_chunk ||
         ((size_t)(row - task->row) < most_rows && row->function == last->function &&
          row->submitted_unix_us <= last->end_unix_us &&
          row->start_unix_us <= last->end_unix_us + most_gap_us);
}

/* A lane runs one task at a time, and belongs to the pool of its first. That of a process which is
 * not profiled has no nodes for tasks. */
static bool add_task(struct builder *builder, struct intern_table *pools,
                     const struct profile_task *row) {
  struct graph *graph = builder->graph;
  uint32_t index = builder->thread_lanes[row->thread] - 1;
  struct lane *lane = &graph->lanes[index];
  uint64_t free_us = lane->pool != 0 ? graph->tasks[lane->end_task - 1].end_us : lane->start_us;
  uint64_t start_us = later(builder_time_us(builder, row->start_unix_us), free_us);
  uint64_t end_us = earlier(builder_time_us(builder, row->end_unix_us), lane->end_us);
  if (end_us <= start_us || lane->is_helper || lane->thread == 0) {
    return true;
  }
  if (lane->pool != 0 && continues_task(graph, &graph->tasks[lane->end_task - 1], row)) {
    graph->tasks[lane->end_task - 1].end_us = end_us;
    graph->tasks[lane->end_task - 1].count += row->count;
    return true;
  }
  if (lane->pool == 0) {
    lane->pool = intern_table_add(pools, &row->pool, sizeof(row->pool));
    lane->first_task = graph->task_count;
  }
  graph->tasks[graph->task_count++] = (struct graph_task){
      .row = row, .count = row->count, .lane = index, .start_us = start_us, .end_us = end_us};
  lane->end_task = graph->task_count;
  return lane->pool != 0;
}

static void order_tasks(struct graph *graph, struct member *members) {
  for (uint32_t i = 0; i < graph->task_count; i++) {
    members[i] =
        (struct member){graph->lanes[graph->tasks[i].lane].pool, i, graph->tasks[i].start_us};
  }
  qsort(members, graph->task_count, sizeof(*members), compare_members);
  for (uint32_t i = 0; i < graph->task_count; i++) {
    struct pool *pool = &graph->pools[members[i].pool - 1];
    graph->task_order[i] = members[i].index;
    pool->first_order = pool->end_order == 0 ? i : pool->first_order;
    pool->end_order = i + 1;
  }
}

/* `starts` and `ends` hold the same workers, in the order of those times. */
static void seat_workers(struct graph *graph, const struct member *starts,
                         const struct member *ends, uint32_t count) {
  uint32_t first = 0;
  uint32_t ended = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (starts[i].pool != starts[first].pool) {
      first = i;
      ended = i;
    }
    while (ended < i && ends[ended].time_us <= starts[i].time_us) {
      ended++;
    }
    struct pool *pool = &graph->pools[starts[i].pool - 1];
    struct lane *lane = &graph->lanes[starts[i].index];
    lane->seat = i - first;
    pool->width = (uint32_t)later(pool->width, i + 1 - ended);
    pool->is_of_threads = lane->process == graph->lanes[starts[first].index].process &&
                          (i > first ? pool->is_of_threads : !lane->is_main);
  }
}

static void find_widths(struct graph *graph, struct member *starts, struct member *ends) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < graph->lane_count; i++) {
    const struct lane *lane = &graph->lanes[i];
    if (lane->pool != 0) {
      starts[count] = (struct member){lane->pool, i, lane->start_us};
      ends[count++] = (struct member){lane->pool, i, lane->end_us};
    }
  }
  qsort(starts, count, sizeof(*starts), compare_members);
  qsort(ends, count, sizeof(*ends), compare_members);
  seat_workers(graph, starts, ends, count);
}

/* The id of the lane that submitted the task for the program, or 0. A library's thread that hands
 * tasks on does not count. */
static uint32_t find_submitter(const struct builder *builder, const struct profile_task *row) {
  const struct graph *graph = builder->graph;
  uint32_t id = builder->thread_lanes[row->submitting_thread];
  bool is_program = id != 0 && (graph->lanes[id - 1].is_main ||
                                graph->places[row->submitting_stack].inner_frame != 0);
  return is_program ? id : 0;
}

static void find_leaders(const struct builder *builder, const struct pool *pool) {
  struct graph *graph = builder->graph;
  uint32_t process = graph->lanes[graph->tasks[graph->task_order[pool->first_order]].lane].process;
  uint32_t leader = pool->is_of_threads && graph->roles->processes[process].is_main
                        ? builder->process_lanes[process]
                        : builder_parent_lane(builder, process, true);
  for (uint32_t i = pool->first_order; i < pool->end_order; i++) {
    struct graph_task *task = &graph->tasks[graph->task_order[i]];
    uint32_t submitter = find_submitter(builder, task->row);
    leader = submitter != 0 && graph->lanes[submitter - 1].pool != graph->lanes[task->lane].pool
                 ? submitter
                 : leader;
    task->leader = leader != task->lane + 1 ? leader : 0;
  }
}

bool pools_find(struct builder *builder) {
  struct graph *graph = builder->graph;
  const struct task_list *rows = &graph->profile->tasks;
  struct intern_table names = {0};
  struct member *members = calloc(2 * rows->count + 1, sizeof(*members));
  graph->tasks = calloc(rows->count + 1, sizeof(*graph->tasks));
  graph->task_order = calloc(rows->count + 1, sizeof(*graph->task_order));
  bool is_done = members != NULL && graph->tasks != NULL && graph->task_order != NULL;
  for (size_t i = 0; is_done && i < rows->count; i++) {
    is_done = add_task(builder, &names, &rows->items[i]);
  }
  graph->pool_count = names.count;
  graph->pools = calloc((size_t)names.count + 1, sizeof(*graph->pools));
  is_done = is_done && graph->pools != NULL;
  if (is_done) {
    order_tasks(graph, members);
    find_widths(graph, members, &members[rows->count]);
    for (uint32_t i = 0; i < graph->pool_count; i++) {
      find_leaders(builder, &graph->pools[i]);
    }
  }
  intern_table_free(&names);
  free(members);
  return is_done;
}
