#include "profiler/report/prediction/scalable_workers.h"

#include <math.h>
#include <stdlib.h>

/* The share of its time for which the average member of a team must be alive. */
#define LEAST_OVERLAP 0.55
#define LIBRARY_WEIGHT 0.1

enum {
  /* multiprocessing's map cuts its items into this many chunks for each worker, unless told to. */
  CHUNKS_PER_WORKER = 4
};

/* The lanes that one lane started in one function. */
struct team {
  double work_us;
  double life_us;
  uint64_t start_us;
  uint64_t end_us;
  uint32_t count;
};

static const struct graph_task *task_at(const struct graph *graph, uint32_t order) {
  return &graph->tasks[graph->task_order[order]];
}

static double task_time_us(const struct graph *graph, const struct pool *pool, bool only_brief) {
  double time_us = 0;
  for (uint32_t i = pool->first_order; i < pool->end_order; i++) {
    const struct graph_task *task = task_at(graph, i);
    time_us += !only_brief || task->row->is_estimate ? (double)(task->end_us - task->start_us) : 0;
  }
  return time_us;
}

/* Libraries have pools of their own, whose tasks count only where the user's have none. */
static double weight_of(const struct graph *graph, const struct pool *pool) {
  double users_us = 0;
  for (uint32_t i = pool->first_order; i < pool->end_order; i++) {
    for (uint32_t index = task_at(graph, i)->first_node; index < task_at(graph, i)->end_node;
         index++) {
      const struct node *node = &graph->nodes[index];
      users_us += graph->places[node->stack].inner_frame != 0 ? (double)node_length_us(node) : 0;
    }
  }
  return users_us + LIBRARY_WEIGHT * task_time_us(graph, pool, false);
}

/* Whether a task of another pool leads it. */
static bool is_nested(const struct graph *graph, const struct pool *pool) {
  uint32_t leader = task_at(graph, pool->first_order)->leader;
  return leader != 0 && graph->lanes[leader - 1].pool != 0;
}

static void choose_pools(struct scalable_workers *workers, const struct graph *graph) {
  const struct pool *best = graph->pools;
  double best_us = -1;
  for (const struct pool *pool = graph->pools; pool < &graph->pools[graph->pool_count]; pool++) {
    double time_us = is_nested(graph, pool) ? 0 : weight_of(graph, pool);
    if (time_us > best_us) {
      best = pool;
      best_us = time_us;
    }
  }
  for (uint32_t i = 0; i < graph->pool_count; i++) {
    const struct pool *pool = &graph->pools[i];
    workers->chosen[i] = pool->width == best->width && pool->is_of_threads == best->is_of_threads &&
                         is_nested(graph, pool) == is_nested(graph, best);
  }
  workers->count = best->width;
  workers->are_in_pools = true;
  workers->has_brief_tasks = 2 * task_time_us(graph, best, true) > task_time_us(graph, best, false);
}

/* The outermost of the user's functions in the lane's longest work, or 0. */
static uint32_t find_job(const struct graph *graph, const struct lane *lane, double *work_us) {
  const struct node *longest = NULL;
  for (const struct node *node = &graph->nodes[lane->first_node];
       node < &graph->nodes[lane->end_node]; node++) {
    struct place place = graph->places[node->stack];
    if (node->kind == NODE_WORK && place.outer_frame != 0 && !place.is_booting) {
      *work_us += node->cpu_us + node->delay_us;
      longest = longest == NULL || node_length_us(node) > node_length_us(longest) ? node : longest;
    }
  }
  return longest != NULL
             ? profile_stack(graph->profile, graph->places[longest->stack].outer_frame)->function
             : 0;
}

static void join_team(struct team *team, const struct lane *lane, double work_us) {
  team->start_us =
      team->count == 0 || lane->start_us < team->start_us ? lane->start_us : team->start_us;
  team->end_us = lane->end_us > team->end_us ? lane->end_us : team->end_us;
  team->life_us += (double)(lane->end_us - lane->start_us);
  team->work_us += work_us;
  team->count++;
}

/* Lanes that mostly follow one another are steps, and no team. */
static bool works_side_by_side(const struct team *team) {
  return team->count > 1 &&
         team->life_us > LEAST_OVERLAP * team->count * (double)(team->end_us - team->start_us);
}

static bool choose_lanes(struct scalable_workers *workers, const struct graph *graph) {
  struct intern_table keys = {0};
  struct team *teams = calloc((size_t)graph->lane_count + 1, sizeof(*teams));
  uint32_t *team_ids = calloc((size_t)graph->lane_count + 1, sizeof(*team_ids));
  bool is_done = teams != NULL && team_ids != NULL;
  for (uint32_t i = 0; is_done && i < graph->lane_count; i++) {
    const struct lane *lane = &graph->lanes[i];
    double work_us = 0;
    const uint32_t key[] = {lane->starter, find_job(graph, lane, &work_us)};
    if (key[0] != 0 && key[1] != 0) {
      team_ids[i] = intern_table_add(&keys, key, sizeof(key));
      is_done = team_ids[i] != 0;
      join_team(&teams[team_ids[i]], lane, work_us);
    }
  }
  uint32_t best = 0;
  for (uint32_t id = 1; is_done && id <= keys.count; id++) {
    best = works_side_by_side(&teams[id]) && teams[id].work_us > teams[best].work_us ? id : best;
  }
  for (uint32_t i = 0; best != 0 && i < graph->lane_count; i++) {
    workers->chosen[i] = team_ids[i] == best;
    workers->count = teams[best].count;
  }
  intern_table_free(&keys);
  free(teams);
  free(team_ids);
  return is_done;
}

bool scalable_workers_find(struct scalable_workers *workers, const struct graph *graph) {
  *workers =
      (struct scalable_workers){.chosen = calloc((size_t)graph->lane_count + 1, sizeof(bool))};
  if (workers->chosen != NULL && graph->pool_count > 0) {
    choose_pools(workers, graph);
    return true;
  }
  return workers->chosen != NULL && choose_lanes(workers, graph);
}

/* Splits the chunks of one call of `map`, from `first` on, as a pool of this size would have.
 * Returns where the next call's tasks begin. */
static uint32_t split_chunks(const struct graph *graph, const struct pool *pool, uint32_t first,
                             uint32_t count, struct scenario *scenario) {
  uint64_t submitted_unix_us = task_at(graph, first)->row->submitted_unix_us;
  uint64_t item_count = 0;
  uint32_t end = first;
  for (; end < pool->end_order && task_at(graph, end)->row->submitted_unix_us == submitted_unix_us;
       end++) {
    item_count += task_at(graph, end)->count;
  }
  double chunk_size = ceil((double)item_count / (CHUNKS_PER_WORKER * count));
  bool is_cut_by_size = ceil((double)item_count / (CHUNKS_PER_WORKER * pool->width)) ==
                        (double)task_at(graph, first)->count;
  for (uint32_t i = first; i < end; i++) {
    const struct graph_task *task = task_at(graph, i);
    double pieces = task->row->is_estimate
                        ? fmin((double)task->count, ceil((double)count / pool->width))
                    : is_cut_by_size ? round((double)task->count / chunk_size)
                                     : 1;
    scenario->pieces[graph->task_order[i]] = (uint32_t)fmin(fmax(pieces, 1), SCENARIO_MAX_WORKERS);
  }
  return end;
}

/* Threads that take turns at a lock or at the GIL gain nothing from company there. */
static void share_out(const struct graph *graph, const struct lane *lane, float width,
                      struct scenario *scenario) {
  for (uint32_t i = lane->first_node; i < lane->end_node; i++) {
    const struct node *node = &graph->nodes[i];
    struct place place = graph->places[node->stack];
    if (node->kind == NODE_WORK && place.outer_frame != 0 && !place.is_booting && node->lock == 0 &&
        (lane->is_main || !node->holds_gil)) {
      scenario->nodes[i].width = width;
      scenario->nodes[i].skips_gil = lane->is_main;
    }
  }
}

void scalable_workers_set(const struct scalable_workers *workers, const struct graph *graph,
                          uint32_t count, struct scenario *scenario) {
  for (uint32_t i = 0; i < (workers->are_in_pools ? graph->pool_count : graph->lane_count); i++) {
    if (workers->chosen[i] && !workers->are_in_pools) {
      share_out(graph, &graph->lanes[i], (float)count / (float)workers->count, scenario);
    } else if (workers->chosen[i]) {
      const struct pool *pool = &graph->pools[i];
      scenario->workers[i] = count;
      for (uint32_t order = pool->first_order; order < pool->end_order;) {
        order = split_chunks(graph, pool, order, count, scenario);
      }
    }
  }
}

void scalable_workers_free(struct scalable_workers *workers) {
  free(workers->chosen);
  *workers = (struct scalable_workers){0};
}
