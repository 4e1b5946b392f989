/* Gives each waiting thread of a wait graph an edge to everybody who could end its wait. Its first
 * edge is the one that a story follows. */
#include "profiler/report/hangs/graph_parts.h"

enum {
  LEAST_TELLING_WAITS = 3
};

static void link_future(struct graph *graph, uint32_t id) {
  uint32_t process = process_of(graph, id);
  unsigned hints = code_hints_of(graph->hints, graph->facts, graph->threads[id].stack);
  graph_add_edge(graph, id, group_of(graph, process, GROUP_POOLS));
  if ((hints & HINT_SUBMITS) == 0 && graph->nodes[id].first_target != 0) {
    graph_add_edge(graph, id, group_of(graph, process, GROUP_COMPLETERS));
  }
}

/* Any thread may release a Lock, and so one can serve as a signal. That is how a healthy program
 * comes to wait for its own lock, or for that of a thread which has ended. */
static void link_releasers(struct graph *graph, uint32_t id) {
  unsigned hints = code_hints_of(graph->hints, graph->facts, graph->threads[id].stack);
  uint32_t holder = graph->nodes[id].first_target;
  graph_add_edge(graph, id, graph->releasers);
  graph->nodes[id].first_target = holder;
  graph->nodes[id].is_free |= (hints & HINT_HANDS_RELEASE) != 0;
}

/* False if the holder is gone, and has left the lock held. */
static bool link_holder(struct graph *graph, uint32_t id, const struct wait_party *holder) {
  const struct profile_wait *wait = graph->threads[id].wait;
  if ((wait->flags & WAIT_IS_HELD_ACROSS_FORK) != 0) {
    return false;
  }
  /* The kernel releases a file's lock with its last descriptor, which a child may have. */
  bool outlives_holder = wait->kind != TARGET_FILE_LOCK && wait->kind != TARGET_THREAD;
  if (holder->process != 0 && !is_alive(graph, holder->process) && outlives_holder) {
    return false;
  }
  bool has_ended = holder->thread != 0 && !graph->threads[holder->thread].is_alive;
  graph->nodes[id].is_free |= holder->thread == 0 || (has_ended && !outlives_holder);
  graph_add_edge(graph, id, holder->thread);
  if (wait->kind == TARGET_LOCK && (holder->thread == id || has_ended)) {
    link_releasers(graph, id);
  }
  return !has_ended;
}

/* Writers that keep getting room show that somebody reads. One write may have waited for another
 * reason, such as for memory. */
static bool has_unseen_reader(const struct pipe_past *past) {
  return past != NULL && past->unexplained_count >= LEAST_TELLING_WAITS;
}

/* Children inherit both ends of a pipe, so most who have its other end will never read it. Where a
 * thread waits for a child, it is the one that should have read. Failing that, any main thread may.
 */
static void link_readers(struct graph *graph, uint32_t id) {
  const struct profile_wait *wait = graph->threads[id].wait;
  const struct pipe_past *past = graph_find_pipe(graph, wait);
  for (uint32_t i = 0; i < wait->blocker_count; i++) {
    if (wait->blockers[i].process != process_of(graph, id)) {
      graph_add_edge(graph, id, graph->joiners[wait->blockers[i].process].of_child);
    }
  }
  bool has_joiner = graph->nodes[id].first_target != 0;
  for (uint32_t i = 0; i < wait->blocker_count && !has_joiner; i++) {
    uint32_t process = wait->blockers[i].process;
    if (process != process_of(graph, id)) {
      graph_add_edge(graph, id, profile_process(graph->profile, process)->first_thread);
    }
  }
  for (uint32_t i = 0; i < wait->blocker_count; i++) {
    uint32_t process = wait->blockers[i].process;
    uint32_t joiners_stack = graph->threads[graph->joiners[process].of_child].stack;
    bool may_any_read =
        has_unseen_reader(past) ||
        (code_hints_of(graph->hints, graph->facts, joiners_stack) & HINT_HANDS_PIPE) != 0;
    graph_add_edge(graph, id,
                   group_of(graph, process, may_any_read ? GROUP_ACTIVE : GROUP_READERS));
  }
  graph_add_edge(graph, id, group_of(graph, process_of(graph, id), GROUP_CUSTOMERS));
  if (past != NULL) {
    graph_add_edge(graph, id, past->readers);
  }
}

/* A queue of limited size, which is full. One between threads has its readers in the process, and
 * one between processes may have them anywhere. */
static void link_queues_readers(struct graph *graph, uint32_t id) {
  const struct profile_wait *wait = graph->threads[id].wait;
  const struct pipe_past *past = graph_find_pipe(graph, wait);
  bool is_local = stays_in_process(graph, wait);
  uint32_t process = process_of(graph, id);
  uint32_t owner = is_local ? process : starter_of(graph, process);
  if (owner == 0 || has_unseen_reader(past)) {
    return;
  }
  uint32_t joiner = is_local ? graph->joiners[owner].of_thread : graph->joiners[owner].of_child;
  graph_add_edge(graph, id,
                 joiner != 0 ? joiner : profile_process(graph->profile, owner)->first_thread);
  graph_add_edge(graph, id, is_local ? group_of(graph, owner, GROUP_READERS) : graph->readers);
  graph_add_edge(graph, id, group_of(graph, owner, GROUP_COMPLETERS));
  if (past != NULL) {
    graph_add_edge(graph, id, past->readers);
  }
}

/* Libraries, and SimpleQueue, wait for a lock of their own in order to be woken. So a thread's own
 * lock counts only where the user's line takes it, or a `with`. */
static bool retakes_own_lock(const struct graph *graph, const struct profile_wait *wait) {
  bool is_own = stays_in_process(graph, wait) ||
                (wait->blocker_count == 1 && wait->blockers[0].thread == wait->thread);
  return wait->kind == TARGET_LOCK && is_own &&
         (stack_facts_takes_own_lock(graph->facts, wait->stack) ||
          stack_facts_enters_block(graph->facts, wait->stack));
}

/* Its own process comes last, so that the story leads to another where there is one. */
static void link_processes(struct graph *graph, uint32_t id) {
  const struct profile_wait *wait = graph->threads[id].wait;
  for (int is_own = 0; is_own <= 1; is_own++) {
    for (uint32_t i = 0; i < wait->blocker_count; i++) {
      uint32_t process = wait->blockers[i].process;
      if ((process == process_of(graph, id)) == is_own) {
        graph_add_edge(graph, id, group_of(graph, process, GROUP_ACTIVE));
      }
    }
  }
}

/* A process cannot end in order while its main thread is stuck. */
static void link_children(struct graph *graph, uint32_t id) {
  const struct profile_wait *wait = graph->threads[id].wait;
  for (uint32_t i = 0; i < wait->blocker_count; i++) {
    uint32_t thread = profile_process(graph->profile, wait->blockers[i].process)->first_thread;
    graph->nodes[id].is_free |= !graph->threads[thread].is_alive;
    graph_add_edge(graph, id, thread);
  }
}

static bool knows_all_blockers(const struct profile_wait *wait) {
  bool are_known = wait->has_all_blockers && wait->blocker_count > 0;
  for (uint32_t i = 0; are_known && i < wait->blocker_count; i++) {
    are_known = wait->blockers[i].process != 0;
  }
  return are_known;
}

/* False if it waits for a lock whose holder is gone. */
static bool link_blockers(struct graph *graph, uint32_t id) {
  const struct profile_wait *wait = graph->threads[id].wait;
  bool has_live_holder = true;
  if (wait->kind == TARGET_CHILD) {
    link_children(graph, id);
  } else if (wait->blockers[0].tid != 0) {
    for (uint32_t i = 0; i < wait->blocker_count; i++) {
      has_live_holder &= link_holder(graph, id, &wait->blockers[i]);
    }
  } else if (wants_room(wait)) {
    link_readers(graph, id);
  } else {
    link_processes(graph, id);
  }
  return has_live_holder;
}

/* The holder is unknown, so any thread of the process may be it. The first edge leads to the next
 * thread there that waits for a lock. A lone waiter gets none: it may wait for a signal's handler.
 */
static void link_possible_holders(struct graph *graph, uint32_t id) {
  uint32_t count = graph->profile->thread_count;
  uint32_t process = process_of(graph, id);
  for (uint32_t other = id % count + 1; other != id; other = other % count + 1) {
    const struct profile_wait *wait = graph->threads[other].wait;
    if (wait != NULL && wait->kind == TARGET_LOCK && process_of(graph, other) == process) {
      graph_add_edge(graph, id, other);
      graph_add_edge(graph, id, group_of(graph, process, GROUP_ACTIVE));
      return;
    }
  }
}

/* A thread that gets no edge is free. That includes one that waits for an event, a condition or an
 * item within its process, as an idle thread does: a signal's handler may be what ends that. */
static void link_thread(struct graph *graph, uint32_t id) {
  const struct profile_wait *wait = graph->threads[id].wait;
  bool has_live_holder = true;
  if (wait == NULL || graph->threads[id].is_stopped) {
    graph->nodes[id].is_free = true;
  } else if (wait->kind == TARGET_FUTURE) {
    link_future(graph, id);
  } else if (retakes_own_lock(graph, wait)) {
    link_holder(graph, id, &(struct wait_party){.thread = id});
  } else if (wait_has_unknown_local_holder(wait) &&
             stack_facts_takes_own_lock(graph->facts, wait->stack)) {
    link_possible_holders(graph, id);
  } else if (wait->kind == TARGET_QUEUE && wants_room(wait) &&
             (wait->blocker_count == 0 || stays_in_process(graph, wait))) {
    link_queues_readers(graph, id);
  } else if (knows_all_blockers(wait) && !stays_in_process(graph, wait)) {
    has_live_holder = link_blockers(graph, id);
  }
  graph->nodes[id].is_free |= has_live_holder && graph->nodes[id].first_target == 0;
}

void graph_link_waits(struct graph *graph) {
  for (uint32_t id = 1; id <= graph->profile->thread_count; id++) {
    link_thread(graph, id);
  }
}
