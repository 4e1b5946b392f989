/* Lays out each lane's nodes. The waits whose other side is known have exact times, and the spans
 * of the history fill the time between them. */
#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/report/graph/builder.h"

enum {
  MOST_MISPLACED_US = 50000
};

/* Walks through one lane's spans, waits and tasks, which are each in time order. */
struct cursor {
  struct builder *builder;
  uint32_t lane;
  uint64_t time_us;
  const struct history_span *spans;
  size_t span_count;
  size_t span;
  size_t wait;
  uint32_t task;            /* The index of the next one to begin. */
  uint32_t idle_node;       /* The id of the last idle node since a task ran, or 0. */
  const bool *is_lock_wait; /* By stack. */
  /* By stack: the id of the last lane in which a wait with a timeout was ended there by another. */
  uint32_t *timed_waiters;
};

/* A lock deep inside a queue or a pool guards a few instructions, and no line of the program. */
static bool is_lock(const struct builder *builder, const struct profile_wait *wait) {
  const struct graph *graph = builder->graph;
  bool is_inner = graph->places[wait->stack].is_in_plumbing &&
                  !graph->places[profile_stack(graph->profile, wait->stack)->parent].is_users;
  return (wait->kind == TARGET_LOCK && !is_inner) || wait->kind == TARGET_FILE_LOCK;
}

/* The first wait from `*position` on that ends after this time and makes a gate, or NULL. */
static const struct profile_wait *next_gate_wait(const struct builder *builder, uint32_t thread,
                                                 size_t *position, uint64_t time_us) {
  const struct wait_list *waits = &builder->graph->profile->waits;
  for (; *position < waits->count && waits->items[*position].thread == thread; ++*position) {
    const struct profile_wait *wait = &waits->items[*position];
    if (builder_time_us(builder, wait->end_unix_us) > time_us &&
        (is_lock(builder, wait) || builder_ender(builder, wait) != 0)) {
      return wait;
    }
  }
  return NULL;
}

/* How much of the span the gates' waits from `position` on cover. */
static uint64_t time_in_waits_us(const struct builder *builder, const struct history_span *span,
                                 size_t position) {
  uint64_t start_us = builder_time_us(builder, span->start_unix_us);
  uint64_t end_us = builder_time_us(builder, span->end_unix_us);
  uint64_t covered_us = 0;
  /* Looking past the span would search the same later waits for each span of a long wait. */
  for (uint64_t until_us = start_us; until_us < end_us; position++) {
    const struct profile_wait *wait = next_gate_wait(builder, span->thread, &position, start_us);
    if (wait == NULL || builder_time_us(builder, wait->start_unix_us) >= end_us) {
      break;
    }
    until_us = earlier(builder_time_us(builder, wait->end_unix_us), end_us);
    covered_us += until_us - later(builder_time_us(builder, wait->start_unix_us), start_us);
  }
  return earlier(covered_us, end_us - start_us);
}

/* Samples have the right sums, but their order can be off by an interval or two. So some work may
 * lie inside a recorded wait, and as much of that wait outside it. This gives that time back to the
 * work.
 *
 * In a long run one span stands for many samples. Without those that the waits explain, the rest
 * are a fair draw from the time between the waits. Returns how many are left. */
static size_t fit_spans_to_waits(const struct builder *builder, uint32_t thread,
                                 struct history_span *spans, size_t count) {
  const struct profile *profile = builder->graph->profile;
  uint64_t step_us = history_step_us(&profile->history);
  size_t position = wait_list_find(&profile->waits, thread, 0);
  struct history_span work = {0};
  uint64_t hidden_us = 0;
  size_t kept_count = 0;
  for (size_t i = 0; i < count; i++) {
    struct history_span span = spans[i];
    uint64_t length_us = span.end_unix_us - span.start_unix_us;
    (void)next_gate_wait(builder, thread, &position, builder_time_us(builder, span.start_unix_us));
    uint64_t covered_us = time_in_waits_us(builder, &span, position);
    uint64_t outside_us = length_us - covered_us;
    if (!activity_is_waiting(span.activity)) {
      work = span;
      hidden_us = earlier(hidden_us + covered_us, MOST_MISPLACED_US);
    } else if (2 * covered_us >= length_us && outside_us < step_us) {
      continue;
    } else if (span.activity == ACTIVITY_BLOCKED && builder->is_gate_stack[span.stack] &&
               hidden_us > 0 && outside_us <= hidden_us + step_us) {
      hidden_us -= earlier(outside_us, hidden_us);
      span.stack = work.stack;
      span.activity = work.activity;
      span.cpu_share = work.cpu_share;
    }
    spans[kept_count++] = span;
  }
  return kept_count;
}

static bool add_node(struct cursor *cursor, struct node node) {
  struct graph *graph = cursor->builder->graph;
  if (graph->node_count >= UINT32_MAX / 4 ||
      !array_reserve(&graph->nodes, &cursor->builder->node_capacity, (size_t)graph->node_count + 2,
                     sizeof(node))) {
    return false;
  }
  node.lane = cursor->lane;
  node.start_us = cursor->time_us;
  node.end_us = later(node.end_us, node.start_us);
  cursor->time_us = node.end_us;
  graph->nodes[graph->node_count++] = node;
  return true;
}

static bool is_in_task(const struct cursor *cursor, uint64_t time_us) {
  const struct graph *graph = cursor->builder->graph;
  const struct lane *lane = &graph->lanes[cursor->lane];
  return (cursor->task > lane->first_task && time_us < graph->tasks[cursor->task - 1].end_us) ||
         (cursor->task < lane->end_task && time_us >= graph->tasks[cursor->task].start_us);
}

static bool is_idle(const struct cursor *cursor, const struct node *node) {
  const struct graph *graph = cursor->builder->graph;
  const struct lane *lane = &graph->lanes[cursor->lane];
  struct place place = graph->places[node->stack];
  if (is_in_task(cursor, cursor->time_us + (node->end_us - cursor->time_us) / 2)) {
    return false;
  }
  if (node->stack == 0 || place.is_in_library_thread) {
    return !lane->is_main;
  }
  return place.inner_frame == 0 && !(place.is_importing && !place.is_in_pool) &&
         (place.is_in_plumbing || place.is_in_worker_loop || place.is_in_event_loop);
}

static struct node node_of_wait(const struct cursor *cursor, const struct profile_wait *wait) {
  struct node node = {.end_us = builder_time_us(cursor->builder, wait->end_unix_us),
                      .wait = wait,
                      .stack = wait->stack,
                      .activity = ACTIVITY_BLOCKED};
  bool is_join = wait->kind == TARGET_THREAD || wait->kind == TARGET_CHILD;
  node.end_us = earlier(node.end_us, cursor->builder->graph->lanes[cursor->lane].end_us);
  if (is_join) {
    node.kind = NODE_JOIN;
  } else if (is_idle(cursor, &node)) {
    node.kind = NODE_IDLE;
  } else {
    node.kind = is_lock(cursor->builder, wait) ? NODE_LOCK : NODE_HANDOFF;
  }
  return node;
}

/* A span lasts until the next one starts, unless a whole time bin between them has none. That is
 * time which the profile does not count, and it gets stack 0. */
static struct history_span span_now(struct cursor *cursor, uint64_t *end_us) {
  const struct builder *builder = cursor->builder;
  const struct history_span *spans = cursor->spans;
  while (cursor->span < cursor->span_count &&
         builder_time_us(builder, spans[cursor->span].start_unix_us) <= cursor->time_us) {
    cursor->span++;
  }
  bool has_next = cursor->span < cursor->span_count;
  *end_us = has_next ? earlier(*end_us, builder_time_us(builder, spans[cursor->span].start_unix_us))
                     : *end_us;
  uint64_t step_us = history_step_us(&builder->graph->profile->history);
  if (cursor->span > 0) {
    uint64_t own_end_us = builder_time_us(builder, spans[cursor->span - 1].end_unix_us);
    if (*end_us <= later(own_end_us, cursor->time_us) + step_us) {
      return spans[cursor->span - 1];
    }
    if (own_end_us > cursor->time_us) {
      *end_us = own_end_us;
      return spans[cursor->span - 1];
    }
  } else if (has_next && *end_us <= cursor->time_us + step_us) {
    return spans[0];
  }
  return (struct history_span){.activity = ACTIVITY_BLOCKED};
}

static struct node node_of_span(struct cursor *cursor, uint64_t end_us) {
  struct history_span span = span_now(cursor, &end_us);
  struct node node = {.end_us = end_us, .stack = span.stack, .activity = span.activity};
  double length_us = (double)(end_us - cursor->time_us);
  bool is_blocked = span.activity == ACTIVITY_BLOCKED || span.activity == ACTIVITY_STOPPED ||
                    span.activity == ACTIVITY_UNKNOWN;
  node.cpu_us = span.cpu_share * length_us;
  node.delay_us = is_blocked ? length_us - node.cpu_us : 0;
  if (span.activity != ACTIVITY_BLOCKED) {
    return node;
  }
  if (is_idle(cursor, &node)) {
    node.kind = NODE_IDLE;
  } else if (cursor->is_lock_wait[span.stack]) {
    node.kind = NODE_LOCK;
  } else if (cursor->timed_waiters[span.stack] == cursor->lane + 1) {
    /* Another round of that wait, which timed out. */
    node.kind = NODE_HANDOFF;
    node.delay_us = 0;
  }
  return node;
}

/* The worker's last idle wait was for this task. A worker that replaces another starts for its
 * first task, so that the pool's seat is taken meanwhile. */
static bool begin_task(struct cursor *cursor) {
  struct graph *graph = cursor->builder->graph;
  const struct lane *lane = &graph->lanes[cursor->lane];
  uint32_t gate = cursor->idle_node != 0 ? cursor->idle_node - 1 : graph->node_count;
  if (cursor->task == lane->first_task && lane->seat >= graph->pools[lane->pool - 1].width) {
    gate = lane->first_node;
  }
  if (gate == graph->node_count && !add_node(cursor, (struct node){0})) {
    return false;
  }
  graph->nodes[gate].kind = NODE_DISPATCH;
  graph->tasks[cursor->task++].first_node = gate;
  cursor->idle_node = 0;
  return true;
}

/* A task's nodes reach up to the next task's, and the last one's until its worker idles. */
static void end_tasks(struct graph *graph, const struct lane *lane) {
  for (uint32_t i = lane->first_task; i < lane->end_task; i++) {
    struct graph_task *task = &graph->tasks[i];
    bool is_last = i + 1 == lane->end_task;
    uint32_t limit = is_last ? lane->end_node - 1 : graph->tasks[i + 1].first_node;
    task->end_node = task->first_node;
    do {
      graph->nodes[task->end_node++].task = i + 1;
    } while (task->end_node < limit &&
             !(is_last && graph->nodes[task->end_node].kind == NODE_IDLE &&
               graph->nodes[task->end_node].end_us > task->end_us));
  }
}

static bool add_next_node(struct cursor *cursor) {
  const struct builder *builder = cursor->builder;
  const struct graph *graph = builder->graph;
  const struct lane *lane = &graph->lanes[cursor->lane];
  const struct profile_wait *wait =
      next_gate_wait(builder, lane->thread, &cursor->wait, cursor->time_us);
  uint64_t end_us = wait != NULL
                        ? earlier(builder_time_us(builder, wait->start_unix_us), lane->end_us)
                        : lane->end_us;
  struct node node;
  if (wait != NULL && end_us <= cursor->time_us) {
    node = node_of_wait(cursor, wait);
  } else {
    if (cursor->task > lane->first_task &&
        graph->tasks[cursor->task - 1].end_us > cursor->time_us) {
      end_us = earlier(end_us, graph->tasks[cursor->task - 1].end_us);
    } else if (cursor->task < lane->end_task) {
      end_us = earlier(end_us, graph->tasks[cursor->task].start_us);
    }
    node = node_of_span(cursor, end_us);
  }
  cursor->idle_node = node.kind == NODE_IDLE ? graph->node_count + 1 : cursor->idle_node;
  return add_node(cursor, node);
}

static void mark_timed_waits(const struct cursor *cursor, uint32_t thread) {
  const struct wait_list *waits = &cursor->builder->graph->profile->waits;
  struct lane *lane = &cursor->builder->graph->lanes[cursor->lane];
  for (size_t i = cursor->wait; i < waits->count && waits->items[i].thread == thread; i++) {
    const struct profile_wait *wait = &waits->items[i];
    if (wait->kind == TARGET_EVENT && !lane->is_main && lane->pool == 0) {
      lane->is_periodic |= wait->outcome == WAIT_TIMED_OUT;
    } else if ((wait->flags & (WAIT_HAS_TIMEOUT | WAIT_IS_POLLED)) != 0 && wait->stack != 0 &&
               builder_ender(cursor->builder, wait) != 0) {
      cursor->timed_waiters[wait->stack] = cursor->lane + 1;
    }
  }
}

static bool add_thread_nodes(struct cursor *cursor) {
  const struct graph *graph = cursor->builder->graph;
  const struct lane *lane = &graph->lanes[cursor->lane];
  bool is_done = true;
  mark_timed_waits(cursor, lane->thread);
  while (is_done && (cursor->time_us < lane->end_us || cursor->task < lane->end_task)) {
    bool is_due =
        cursor->task < lane->end_task && graph->tasks[cursor->task].start_us <= cursor->time_us;
    is_done = is_due ? begin_task(cursor) : add_next_node(cursor);
  }
  return is_done;
}

/* All that is known of a process that is not profiled is its CPU time. */
static bool add_unprofiled_node(struct cursor *cursor) {
  const struct graph *graph = cursor->builder->graph;
  const struct lane *lane = &graph->lanes[cursor->lane];
  const struct profile_process *process = profile_process(graph->profile, lane->process);
  uint64_t cpu_us = earlier(process->time.cpu_us, lane->end_us - lane->start_us);
  return add_node(cursor,
                  (struct node){.end_us = lane->end_us,
                                .cpu_us = (double)cpu_us,
                                .delay_us = (double)(lane->end_us - lane->start_us - cpu_us),
                                .stack = process->start_stack});
}

static bool lay_out_lane(struct cursor *cursor) {
  struct graph *graph = cursor->builder->graph;
  struct lane *lane = &graph->lanes[cursor->lane];
  cursor->time_us = lane->start_us;
  cursor->task = lane->first_task;
  cursor->wait = wait_list_find(&graph->profile->waits, lane->thread, 0);
  lane->first_node = graph->node_count;
  uint32_t start_stack =
      lane->is_main ? profile_process(graph->profile, lane->process)->start_stack : 0;
  bool is_done = add_node(cursor, (struct node){.kind = NODE_START, .stack = start_stack}) &&
                 (lane->thread != 0 ? add_thread_nodes(cursor) : add_unprofiled_node(cursor)) &&
                 add_node(cursor, (struct node){.kind = NODE_END});
  lane->end_node = graph->node_count;
  if (is_done) {
    end_tasks(graph, lane);
  }
  return is_done;
}

/* Copies the spans in the order of their threads. Thread n's then end at `ends[n]`. */
static void sort_spans(const struct profile *profile, struct history_span *spans, size_t *ends) {
  const struct history *history = &profile->history;
  for (size_t i = 0; i < history->span_count; i++) {
    ends[history->spans[i].thread + 1]++;
  }
  for (uint32_t id = 1; id <= profile->thread_count; id++) {
    ends[id] += ends[id - 1];
  }
  for (size_t i = 0; i < history->span_count; i++) {
    spans[ends[history->spans[i].thread]++] = history->spans[i];
  }
}

bool nodes_lay_out(struct builder *builder) {
  struct graph *graph = builder->graph;
  const struct profile *profile = graph->profile;
  struct history_span *spans = calloc(profile->history.span_count + 1, sizeof(*spans));
  size_t *ends = calloc((size_t)profile->thread_count + 2, sizeof(*ends));
  bool *is_lock_wait = calloc((size_t)profile->stacks.count + 1, sizeof(*is_lock_wait));
  uint32_t *timed_waiters = calloc((size_t)profile->stacks.count + 1, sizeof(*timed_waiters));
  builder->is_gate_stack = calloc((size_t)profile->stacks.count + 1, sizeof(bool));
  bool is_done = builder->is_gate_stack != NULL && timed_waiters != NULL && spans != NULL &&
                 ends != NULL && is_lock_wait != NULL &&
                 array_reserve(&graph->nodes, &builder->node_capacity, 1, sizeof(*graph->nodes));
  if (is_done) {
    sort_spans(profile, spans, ends);
    for (size_t i = 0; i < profile->waits.count; i++) {
      const struct profile_wait *wait = &profile->waits.items[i];
      builder->is_gate_stack[wait->stack] |= builder_ender(builder, wait) != 0;
      is_lock_wait[wait->stack] |= is_lock(builder, wait) && wait->stack != 0;
    }
  }
  for (uint32_t i = 0; is_done && i < graph->lane_count; i++) {
    uint32_t thread = graph->lanes[i].thread;
    size_t first = thread != 0 ? ends[thread - 1] : 0;
    struct cursor cursor = {
        .builder = builder,
        .lane = i,
        .spans = &spans[first],
        .span_count = fit_spans_to_waits(builder, thread, &spans[first], ends[thread] - first),
        .is_lock_wait = is_lock_wait,
        .timed_waiters = timed_waiters,
    };
    is_done = lay_out_lane(&cursor);
  }
  free(spans);
  free(ends);
  free(is_lock_wait);
  free(timed_waiters);
  return is_done;
}
