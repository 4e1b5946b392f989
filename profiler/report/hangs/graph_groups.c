/* Sorts the threads of a wait graph into groups, by what they might do for a thread that waits. */
#include "profiler/report/hangs/graph_parts.h"

static bool is_for_data(const struct profile_wait *wait) {
  return !wants_room(wait) && (wait->kind == TARGET_PIPE || wait->kind == TARGET_LOCAL_SOCKET ||
                               wait->kind == TARGET_QUEUE);
}

static void group_past_readers(struct graph *graph) {
  const struct wait_list *waits = &graph->profile->waits;
  for (size_t i = 0; graph->keys.count > 0 && i < waits->count; i++) {
    const struct profile_wait *wait = &waits->items[i];
    if (wait->end_unix_us >= graph->unix_us || wait->outcome != WAIT_SATISFIED) {
      continue;
    }
    struct pipe_past *pipe = wants_room(wait) ? graph_find_pipe(graph, wait) : NULL;
    uint32_t sender = wait->ender.process;
    if (pipe != NULL) {
      graph_add_edge(graph, pipe->readers, wait->ender.thread);
      pipe->unexplained_count += wait->ender.thread == 0 ? 1 : 0;
    } else if (is_for_data(wait) && sender != 0 && sender != process_of(graph, wait->thread)) {
      graph_add_edge(graph, group_of(graph, sender, GROUP_CUSTOMERS), wait->thread);
    }
  }
}

/* A pool's worker without a task, a queue's feeder, or one of a pool's handlers. */
static bool is_idle(const struct graph *graph, uint32_t id) {
  const struct graph_thread *thread = &graph->threads[id];
  const struct credit *credit = &graph->facts->credits[thread->stack];
  return thread->wait != NULL && credit->is_in_worker && !credit->is_in_event_loop &&
         (credit->is_idle || !stack_facts_is_in_task(graph->facts, thread->stack));
}

static void group_for_futures(struct graph *graph, uint32_t id, unsigned hints) {
  const struct analysis *analysis = graph->facts->analysis;
  uint32_t stack = graph->threads[id].stack;
  uint32_t process = process_of(graph, id);
  const struct credit *credit = &graph->facts->credits[stack];
  bool is_main = profile_process(graph->profile, process)->first_thread == id;
  bool is_plumbing = credit->is_in_thread && credit->owner_kind == OWNER_PLUMBING;
  if (is_idle(graph, id)) {
    return;
  }
  if (graph->facts->is_in_pool[stack] || is_plumbing || credit->is_in_event_loop) {
    graph_add_edge(graph, group_of(graph, process, GROUP_POOLS), id);
  } else if ((hints & HINT_COMPLETES) != 0 ||
             (credit->owner_kind == OWNER_LIBRARY && stack_facts_is_in_task(graph->facts, stack))) {
    graph_add_edge(graph, group_of(graph, process, GROUP_COMPLETERS), id);
  }
  uint32_t owner = starter_of(graph, process);
  if (is_main && owner != 0 && analysis->roles.processes[process].is_in_pool) {
    graph_add_edge(graph, group_of(graph, owner, GROUP_POOLS), id);
  }
}

static void note_joiner(struct joiners *joiners, const struct profile_wait *wait) {
  if (wait->kind == TARGET_CHILD && joiners->of_child == 0) {
    joiners->of_child = wait->thread;
  } else if (wait->kind == TARGET_THREAD && joiners->of_thread == 0) {
    joiners->of_thread = wait->thread;
  }
}

static void group_thread(struct graph *graph, uint32_t id) {
  const struct graph_thread *thread = &graph->threads[id];
  uint32_t process = process_of(graph, id);
  unsigned hints = code_hints_of(graph->hints, graph->facts, thread->stack);
  bool is_main = profile_process(graph->profile, process)->first_thread == id;
  bool is_unprofiled = profile_process(graph->profile, process)->kind != PROCESS_KIND_PROFILED;
  bool is_starting =
      is_main && thread->wait == NULL && stack_facts_own_frame(graph->facts, thread->stack) == 0;
  if (is_main || !is_idle(graph, id) || !stays_in_process(graph, thread->wait)) {
    graph_add_edge(graph, group_of(graph, process, GROUP_ACTIVE), id);
  }
  if ((hints & HINT_READS) != 0 || is_starting || is_unprofiled ||
      graph->facts->credits[thread->stack].is_in_event_loop) {
    graph_add_edge(graph, group_of(graph, process, GROUP_READERS), id);
    if (!is_unprofiled && !graph->facts->analysis->roles.processes[process].is_helper) {
      graph_add_edge(graph, graph->readers, id);
    }
  }
  if ((hints & HINT_RELEASES) != 0) {
    graph_add_edge(graph, graph->releasers, id);
  }
  group_for_futures(graph, id, hints);
  if (thread->wait != NULL) {
    note_joiner(&graph->joiners[process], thread->wait);
  }
}

/* Nothing is known of a process that is not profiled, and a dead worker's future is lost with it.
 */
static void group_process(struct graph *graph, uint32_t id) {
  const struct analysis *analysis = graph->facts->analysis;
  const struct profile_process *process = profile_process(graph->profile, id);
  uint32_t owner = starter_of(graph, id);
  bool is_unknown = is_alive(graph, id) && !graph->threads[process->first_thread].is_alive;
  bool has_died = process->end_unix_us < graph->unix_us &&
                  (process->memory.death.signal != 0 || process->exit_status != 0) &&
                  (process->end_call.caller == 0 || process->end_call.caller == id);
  graph->nodes[group_of(graph, id, GROUP_ACTIVE)].is_free = is_unknown;
  graph->nodes[group_of(graph, id, GROUP_READERS)].is_free = is_unknown;
  if ((is_unknown || has_died) && owner != 0 && analysis->roles.processes[id].is_in_pool) {
    graph->nodes[group_of(graph, owner, GROUP_POOLS)].is_free = true;
  }
}

void graph_fill_groups(struct graph *graph) {
  for (uint32_t id = 1; id <= graph->profile->process_count; id++) {
    group_process(graph, id);
  }
  for (uint32_t id = 1; id <= graph->profile->thread_count; id++) {
    if (graph->threads[id].is_alive) {
      group_thread(graph, id);
    }
  }
  group_past_readers(graph);
}
