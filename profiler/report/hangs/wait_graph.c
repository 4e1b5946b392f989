#include "profiler/report/hangs/wait_graph.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/format/hash.h"
#include "profiler/report/hangs/graph_parts.h"
#include "profiler/report/hangs/kinds.h"

void graph_add_edge(struct graph *graph, uint32_t source, uint32_t target) {
  bool is_empty = target <= graph->profile->thread_count
                      ? !graph->threads[target].is_alive
                      : graph->nodes[target].first_target == 0 && !graph->nodes[target].is_free;
  if (is_empty) {
    return;
  }
  if (graph->edge_count == UINT32_MAX ||
      !array_reserve(&graph->edges, &graph->edge_capacity, graph->edge_count + 1,
                     sizeof(*graph->edges))) {
    graph->has_failed = true;
    return;
  }
  graph->edges[graph->edge_count++] = (struct edge){source, graph->nodes[target].last_source};
  graph->nodes[target].last_source = (uint32_t)graph->edge_count;
  if (graph->nodes[source].first_target == 0) {
    graph->nodes[source].first_target = target;
  }
}

static void observe_threads(struct graph *graph) {
  const struct profile *profile = graph->profile;
  for (size_t i = 0; i < profile->history.span_count; i++) {
    const struct history_span *span = &profile->history.spans[i];
    if (span->start_unix_us <= graph->unix_us) {
      graph->threads[span->thread].stack = span->stack;
      graph->threads[span->thread].is_stopped = span->activity == ACTIVITY_STOPPED;
    }
  }
  for (uint32_t id = 1; id <= profile->thread_count; id++) {
    const struct profile_thread *known = profile_thread(profile, id);
    const struct last_process_state *last = &profile_process(profile, known->process)->last;
    struct graph_thread *thread = &graph->threads[id];
    const struct profile_wait *wait = wait_list_at(&profile->waits, id, graph->unix_us);
    bool has_ended = known->last.phase == LAST_PHASE_ENDED && known->end_unix_us < graph->unix_us;
    thread->is_alive =
        is_alive(graph, known->process) && known->start_unix_us <= graph->unix_us && !has_ended;
    thread->is_stopped |= last->is_stopped;
    thread->stack = thread->stack != 0 ? thread->stack : known->last.stack;
    if (thread->is_alive && wait != NULL && wait_is_endless(wait) &&
        wait->end_unix_us - wait->start_unix_us >= HANG_LEAST_US) {
      thread->wait = wait;
      thread->stack = wait->stack;
    }
  }
}

/* Keys name a thing only within their run. */
static uint64_t pipe_key(const struct graph *graph, const struct profile_wait *wait) {
  uint32_t run = profile_process(graph->profile, process_of(graph, wait->thread))->run;
  return hash_add(hash_add(0, run), wait->key);
}

struct pipe_past *graph_find_pipe(const struct graph *graph, const struct profile_wait *wait) {
  uint64_t key = pipe_key(graph, wait);
  uint32_t id = wait->key != 0 ? intern_table_find(&graph->keys, &key, sizeof(key)) : 0;
  return id != 0 ? &graph->pipes[id] : NULL;
}

static bool add_nodes(struct graph *graph) {
  const struct profile *profile = graph->profile;
  for (uint32_t id = 1; id <= profile->thread_count; id++) {
    const struct profile_wait *wait = graph->threads[id].wait;
    uint64_t key = wait != NULL ? pipe_key(graph, wait) : 0;
    if (wait != NULL && wants_room(wait) &&
        intern_table_add(&graph->keys, &key, sizeof(key)) == 0) {
      return false;
    }
  }
  graph->releasers = group_of(graph, profile->process_count + 1, 0);
  graph->readers = graph->releasers + 1;
  graph->node_count = graph->readers + 1 + graph->keys.count;
  graph->nodes = calloc(graph->node_count, sizeof(*graph->nodes));
  graph->pipes = calloc((size_t)graph->keys.count + 1, sizeof(*graph->pipes));
  graph->joiners = calloc((size_t)profile->process_count + 1, sizeof(*graph->joiners));
  for (uint32_t id = 1; graph->pipes != NULL && id <= graph->keys.count; id++) {
    graph->pipes[id].readers = graph->readers + id;
  }
  return graph->nodes != NULL && graph->pipes != NULL && graph->joiners != NULL;
}

static bool spread_freedom(struct graph *graph) {
  uint32_t *pending = calloc(graph->node_count, sizeof(*pending));
  if (pending == NULL) {
    return false;
  }
  size_t count = 0;
  for (uint32_t id = 1; id < graph->node_count; id++) {
    if (graph->nodes[id].is_free) {
      pending[count++] = id;
    }
  }
  while (count > 0) {
    uint32_t edge = graph->nodes[pending[--count]].last_source;
    for (; edge != 0; edge = graph->edges[edge - 1].earlier) {
      uint32_t source = graph->edges[edge - 1].source;
      if (!graph->nodes[source].is_free) {
        graph->nodes[source].is_free = true;
        pending[count++] = source;
      }
    }
  }
  free(pending);
  return true;
}

bool wait_graph_solve(const struct stack_facts *facts, const struct code_hints *hints,
                      uint64_t unix_us, struct graph_thread *threads) {
  const struct profile *profile = facts->analysis->profile;
  struct graph graph = {
      .facts = facts, .hints = hints, .profile = profile, .unix_us = unix_us, .threads = threads};
  observe_threads(&graph);
  bool is_done = add_nodes(&graph);
  if (is_done) {
    graph_fill_groups(&graph);
    graph_link_waits(&graph);
    is_done = !graph.has_failed && spread_freedom(&graph);
  }
  for (uint32_t id = 1; is_done && id <= profile->thread_count; id++) {
    uint32_t next = graph.nodes[id].first_target;
    threads[id].is_stuck = !graph.nodes[id].is_free;
    threads[id].next = next > profile->thread_count ? graph.nodes[next].first_target : next;
  }
  intern_table_free(&graph.keys);
  free(graph.pipes);
  free(graph.joiners);
  free(graph.nodes);
  free(graph.edges);
  return is_done;
}
