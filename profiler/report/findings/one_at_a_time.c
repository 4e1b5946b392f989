/* A loop starts a task, a thread or a coroutine, and waits for it before it starts the next. */
#include <math.h>
#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/report/findings/kinds.h"
#include "profiler/report/findings/source.h"

/* A loop's one task must account for this share of the event loop's idle time, and all tasks
 * together for no more than the second. */
#define LEAST_AWAITED_SHARE 0.5
#define MOST_TASKS_AT_ONCE 1.5

enum {
  LEAST_TURNS = 3,
  END_ERROR_DIVISOR = 4,
  /* An executor starts a thread only when it needs one, and by default has at most this many. */
  MOST_THREADS = 32,
};

/* By how much this many equal tasks are faster on that many workers. */
static float speedup(double count, double width) {
  return (float)(count / ceil(count / width));
}

static void spread(struct trial *trial, uint32_t first, uint32_t end, float width) {
  for (uint32_t i = first; i < end; i++) {
    trial_spread(trial, i, study_group_of(trial->study, trial->study->graph.nodes[i].lane), width);
  }
}

/* Some libraries' submissions are not recorded. Then the source tells whether a loop submits where
 * it waits, or just before. */
static bool submits(const struct study *study, uint32_t frame) {
  static const char *const calls[] = {".remote(", ".submit(", ".delay(", ".apply_async("};
  const struct profile_stack *stack = profile_stack(study->profile, frame);
  uint32_t file = profile_function(study->profile, stack->function)->file;
  struct record_bytes own = source_of_frame(study, frame);
  struct record_bytes before = profile_source_line(study->profile, file, stack->line - 1);
  size_t indentation = source_indentation(own);
  bool is_in_block = source_indentation(before) == indentation && !bytes_contain(own, " for ");
  for (size_t i = 0; i < sizeof(calls) / sizeof(calls[0]); i++) {
    if (bytes_contain(own, calls[i]) || (is_in_block && bytes_contain(before, calls[i]))) {
      return true;
    }
  }
  return false;
}

/* Whether the task was submitted only after this time, as far as is known. */
static bool comes_after(const struct graph *graph, const struct graph_task *task,
                        uint64_t time_us) {
  uint64_t submitted_unix_us = task->row->submitted_unix_us;
  return submitted_unix_us != 0
             ? submitted_unix_us >= profile_start_unix_us(graph->profile) + time_us
             : task->start_us >= time_us;
}

/* The frame that submitted the task, if its thread waited while the task ran. Else 0. */
static uint32_t find_loop(const struct study *study, const struct graph_task *task) {
  const struct graph *graph = &study->graph;
  if (task->leader == 0 ||
      study->nodes[graph_node_at(graph, task->lane, task->end_us)].is_explained) {
    return 0;
  }
  uint32_t beside = graph_node_at(graph, task->leader - 1, (task->start_us + task->end_us) / 2);
  if (study->nodes[beside].use != USE_WAIT) {
    return 0;
  }
  if (task->row->submitting_stack != 0) {
    /* Whatever its loop is, a line that submits and then waits has no use for a pool. */
    uint32_t loop = loop_frame_of(study, task->row->submitting_stack);
    bool is_async = study->places[graph->nodes[beside].stack].is_in_event_loop;
    return loop != 0 || is_async ? loop : study->places[task->row->submitting_stack].inner_frame;
  }
  uint32_t frame = study->places[graph->nodes[beside].stack].inner_frame;
  return frame != 0 && submits(study, frame) ? loop_frame_of(study, frame) : 0;
}

/* Returns how many tasks took turns. With a width, it also spreads them. */
static unsigned visit_turns(struct trial *trial, const struct pool *pool, float width) {
  const struct graph *graph = &trial->study->graph;
  unsigned count = 0;
  uint64_t free_us = 0;
  for (uint32_t i = pool->first_order; i < pool->end_order; i++) {
    const struct graph_task *task = &graph->tasks[graph->task_order[i]];
    const struct graph_task *next =
        i + 1 < pool->end_order ? &graph->tasks[graph->task_order[i + 1]] : NULL;
    /* A worker wakes its leader a little before the end of its task is seen. */
    uint64_t end_us = task->end_us - (task->end_us - task->start_us) / END_ERROR_DIVISOR;
    bool is_alone =
        comes_after(graph, task, free_us) && (next == NULL || comes_after(graph, next, end_us));
    uint32_t frame = is_alone ? find_loop(trial->study, task) : 0;
    count += frame != 0;
    if (frame != 0 && width > 0) {
      spread(trial, task->first_node, task->end_node, width);
      trial_blame(trial, frame, (double)(task->end_us - task->start_us));
    }
    free_us = end_us > free_us ? end_us : free_us;
  }
  return count;
}

static void try_tasks(struct trial *trial) {
  const struct study *study = trial->study;
  unsigned total = 0;
  for (uint32_t i = 0; i < study->group_count; i++) {
    const struct group *group = &study->groups[i];
    const struct pool *pool = group->pool != 0 ? &study->graph.pools[group->pool - 1] : NULL;
    unsigned count = pool != NULL ? visit_turns(trial, pool, 0) : 0;
    if (count >= LEAST_TURNS) {
      double width = group->is_of_threads ? MOST_THREADS
                     : group->width > 1   ? group->width
                                          : lesser(study->graph.cores, count);
      total += visit_turns(trial, pool, speedup(count, width));
      trial_involve(trial, group);
    }
  }
  if (total > 0 && trial_pays(trial)) {
    buffer_format(&trial->text,
                  "Each of %u tasks was waited for before the next was submitted, so one worker "
                  "ran at a time. Submit them all first, and then collect the results.",
                  total);
  }
}

static uint32_t find_joining_loop(const struct study *study, const struct group *group) {
  const struct lane *lane = &study->graph.lanes[study->members[group->first]];
  if (group->kind != GROUP_BY_HAND || group->end - group->first > 1 || lane->starter == 0) {
    return 0;
  }
  uint32_t index =
      graph_node_at(&study->graph, lane->starter - 1, (lane->start_us + lane->end_us) / 2);
  const struct node *join = &study->graph.nodes[index];
  return join->kind == NODE_JOIN && !study->nodes[index].is_explained
             ? loop_frame_of(study, join->stack)
             : 0;
}

static void try_joins(struct trial *trial) {
  const struct study *study = trial->study;
  unsigned total = 0;
  for (uint32_t first = 0, end = 0; first < study->group_count; first = end) {
    unsigned count = 0;
    for (; end < study->group_count && study->groups[end].job == study->groups[first].job; end++) {
      count += find_joining_loop(study, &study->groups[end]) != 0;
    }
    for (uint32_t i = first; count >= LEAST_TURNS && i < end; i++) {
      const struct lane *lane = &study->graph.lanes[study->members[study->groups[i].first]];
      uint32_t frame = find_joining_loop(study, &study->groups[i]);
      if (frame != 0) {
        spread(trial, lane->first_node, lane->end_node, (float)count);
        trial_blame(trial, frame, (double)(lane->end_us - lane->start_us));
        total++;
      }
    }
  }
  if (total > 0 && trial_pays(trial)) {
    buffer_format(&trial->text,
                  "Each of %u workers was joined before the next was started. Start them all "
                  "first, and join them in a second loop.",
                  total);
  }
}

/* Blames the loops that await, and returns the time for which any tasks were suspended. A loop
 * that sleeps itself means to take its time. */
static double blame_awaits(struct trial *trial, uint32_t process) {
  const struct study *study = trial->study;
  const struct stack_time_table *awaits = &profile_process(study->profile, process)->awaits;
  bool *is_outer = study_find_outer_awaits(study, process);
  double all_us = 0;
  trial->has_failed |= is_outer == NULL;
  for (uint32_t i = 0; is_outer != NULL && i < awaits->count; i++) {
    struct stack_time item = awaits->items[i];
    uint32_t frame = is_outer[item.stack] ? 0 : loop_frame_of(study, item.stack);
    all_us += is_outer[item.stack] ? 0 : (double)item.time.wall_us;
    if (frame != 0 && !bytes_contain(source_of_frame(study, frame), "sleep(")) {
      trial_blame(trial, frame, (double)item.time.wall_us);
    }
  }
  free(is_outer);
  return all_us;
}

static bool is_loop_idle(const struct study *study, uint32_t index) {
  const struct node *node = &study->graph.nodes[index];
  return study_open_use(study, index) == USE_WAIT && study->places[node->stack].is_in_event_loop;
}

static void try_awaits(struct trial *trial, const struct lane *lane) {
  const struct study *study = trial->study;
  double idle_us = 0;
  for (uint32_t i = lane->first_node; i < lane->end_node; i++) {
    idle_us += is_loop_idle(study, i) ? (double)node_length_us(&study->graph.nodes[i]) : 0;
  }
  const struct wait_list *waits = &study->profile->waits;
  unsigned count = 0;
  for (size_t i = wait_list_find(waits, lane->thread, 0);
       i < waits->count && waits->items[i].thread == lane->thread; i++) {
    struct place place = study->places[waits->items[i].stack];
    count += place.is_in_event_loop && waits->items[i].kind != TARGET_GIL;
  }
  if (count < LEAST_TURNS || !trial_matters(trial, idle_us)) {
    return;
  }
  double all_us = blame_awaits(trial, lane->process);
  double looped_us = lesser(trial->blame.worst.time_us, idle_us);
  if (all_us > MOST_TASKS_AT_ONCE * (double)(lane->end_us - lane->start_us) ||
      all_us > MOST_TASKS_AT_ONCE * trial->blame.worst.time_us ||
      looped_us < LEAST_AWAITED_SHARE * idle_us) {
    return;
  }
  for (uint32_t i = lane->first_node; i < lane->end_node; i++) {
    if (is_loop_idle(study, i)) {
      trial_shorten_wait(trial, i, 1 - looped_us / idle_us * (1 - 1.0 / count));
    }
  }
  if (trial_pays(trial)) {
    buffer_format(&trial->text,
                  "A loop awaited one call at a time, and nothing else ran for %.2f s. If the "
                  "calls do not depend on each other, start them together, as with asyncio.gather.",
                  seconds_of(looped_us));
  }
}

void one_at_a_time_try(struct trial *trial) {
  const struct study *study = trial->study;
  try_tasks(trial);
  if (trial->text.size == 0) {
    trial_reset(trial);
    try_joins(trial);
  }
  uint32_t last = study->graph.last_lane;
  if (trial->text.size == 0 && study->profile->has_awaits && last != 0) {
    trial_reset(trial);
    try_awaits(trial, &study->graph.lanes[last - 1]);
  }
}
