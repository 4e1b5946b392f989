/* What the files that build a wait graph share. Private to them. */
#ifndef PROFPYTHON_REPORT_HANGS_GRAPH_PARTS_H
#define PROFPYTHON_REPORT_HANGS_GRAPH_PARTS_H

#include "profiler/report/hangs/kinds.h"
#include "profiler/report/hangs/wait_graph.h"

/* The first nodes are the threads, by id. The others are groups of threads, so that many waiters
 * for many threads do not take an edge for each pair. Each process has one of each of these. */
enum group {
  GROUP_ACTIVE,     /* All threads but those that only pass on what the others give them. */
  GROUP_READERS,    /* Those that may be going to read from a pipe. */
  GROUP_POOLS,      /* Those that may complete a pool's future, its worker processes included. */
  GROUP_COMPLETERS, /* Those that may complete any other future, such as a library's. */
  GROUP_CUSTOMERS,  /* Those of any process that have waited for data from this one, and got it. */
  GROUP_COUNT,
};

struct node {
  uint32_t first_target; /* 0 if it has no edge. */
  uint32_t last_source;  /* The newest of the edges that lead to it, from 1. */
  bool is_free;
};

struct edge {
  uint32_t source;
  uint32_t earlier; /* The edge before it with the same target, or 0. */
};

/* What is known of a pipe before the moment. */
struct pipe_past {
  uint32_t readers;           /* The node of a group: the threads that have been seen to read it. */
  uint32_t unexplained_count; /* Of waits for room that somebody unknown has ended. */
};

/* Threads of one process that wait without end, or 0. */
struct joiners {
  uint32_t of_child;
  uint32_t of_thread;
};

struct graph {
  const struct stack_facts *facts;
  const struct code_hints *hints;
  const struct profile *profile;
  uint64_t unix_us;
  struct graph_thread *threads;
  struct joiners *joiners;  /* By process. */
  struct intern_table keys; /* Of the pipes for whose room some thread waits. */
  struct pipe_past *pipes;  /* By those. */
  /* The nodes of two groups of the whole run: the threads that call a lock's release, and those
   * that may be going to read. */
  uint32_t releasers;
  uint32_t readers;
  struct node *nodes;
  uint32_t node_count;
  struct edge *edges;
  size_t edge_count;
  size_t edge_capacity;
  bool has_failed;
};

static inline uint32_t process_of(const struct graph *graph, uint32_t thread) {
  return profile_thread(graph->profile, thread)->process;
}

static inline uint32_t group_of(const struct graph *graph, uint32_t process, enum group group) {
  return graph->profile->thread_count + 1 + (process - 1) * GROUP_COUNT + group;
}

static inline bool is_alive(const struct graph *graph, uint32_t id) {
  const struct profile_process *process = profile_process(graph->profile, id);
  return process->start_unix_us <= graph->unix_us && graph->unix_us <= process->end_unix_us;
}

/* An attached run has not seen where its processes were started. */
static inline uint32_t starter_of(const struct graph *graph, uint32_t process) {
  const struct analysis *analysis = graph->facts->analysis;
  bool is_attached =
      graph->profile->runs[profile_process(graph->profile, process)->run].is_attached;
  return is_attached ? owner_of(analysis, process) : analysis->launches[process].starter;
}

static inline bool wants_room(const struct profile_wait *wait) {
  return (wait->flags & WAIT_WANTS_ROOM) != 0;
}

/* Whether it is for a lock, an event, a queue or the like, and all that is known of its other side
 * is the process. */
static inline bool stays_in_process(const struct graph *graph, const struct profile_wait *wait) {
  return wait->blocker_count == 1 && wait->blockers[0].tid == 0 &&
         wait->blockers[0].process == process_of(graph, wait->thread);
}

/* An edge to an empty group, or to a thread that has ended, is left out. */
void graph_add_edge(struct graph *graph, uint32_t source, uint32_t target);

/* NULL unless some thread waits for room in the same pipe or queue. */
struct pipe_past *graph_find_pipe(const struct graph *graph, const struct profile_wait *wait);

/* In this order, these give the groups their edges, and then the threads. */
void graph_fill_groups(struct graph *graph);
void graph_link_waits(struct graph *graph);

#endif
