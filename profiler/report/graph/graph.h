/* A run as a graph: what each thread did, in order, and which of its waits ended because another
 * thread got somewhere. The critical path is a walk back through it, and a prediction replays it
 * with something changed. docs/predictions.md gives the method.
 *
 * It is made from the profile's history, waits and tasks, so it needs no kept samples, and its size
 * is bounded. Times count from the start of the profile. Indexes start at 0, and ids at 1. */
#ifndef PROFPYTHON_REPORT_GRAPH_GRAPH_H
#define PROFPYTHON_REPORT_GRAPH_GRAPH_H

#include "profiler/report/analysis/places.h"
#include "profiler/report/analysis/roles.h"

enum node_kind {
  /* Running, or a wait that nothing in the run is known to end, such as a sleep. */
  NODE_WORK,
  /* The rest are gates. A gate lasts until the sources of its edges are done. */
  NODE_START,    /* A lane's first node. It has no length, unless the lane only starts others. */
  NODE_END,      /* The last node of a process's main thread. It has no length. */
  NODE_IDLE,     /* A library's thread or a pool's worker has nothing to do. */
  NODE_DISPATCH, /* A task's first node: its worker waits to be given it. */
  NODE_RESULTS,  /* A pool's leader waits for tasks. */
  NODE_JOIN,     /* For a thread or a child to end. */
  NODE_LOCK,
  NODE_HANDOFF, /* Any other wait that another thread ends, as for an item in a queue. */
};

struct node {
  uint64_t start_us;
  uint64_t end_us;
  /* What it costs on a quiet machine. Waits for a core, the GIL, a lock or a source are in neither.
   * A gate's delay is the time that it took to wake once its sources were done. */
  double cpu_us;
  double delay_us;
  const struct profile_wait *wait; /* The record of its wait, or NULL. */
  uint32_t lane;
  uint32_t stack;
  uint32_t task;       /* An id in `tasks`, or 0. Fetching it and sending its result count too. */
  uint32_t lock;       /* The id of the lock that it holds or, as NODE_LOCK, waits for. Or 0. */
  uint32_t first_edge; /* Its edges run up to the next node's first. */
  enum node_kind kind;
  enum activity activity;
  bool holds_gil;
};

/* The gate `target` waits for the node `source`. */
struct edge {
  uint32_t source;
  uint32_t target;
  uint64_t time_us; /* When the source's lane let it go on. */
};

/* A thread, or a process that is not profiled. Its nodes follow each other without gaps. */
struct lane {
  uint32_t process;
  uint32_t thread;  /* 0 if the process is not profiled. */
  uint32_t starter; /* The id of the lane that started it, or 0. */
  uint32_t first_node;
  uint32_t end_node;
  uint32_t pool;       /* The id of the pool whose tasks it runs, or 0. */
  uint32_t seat;       /* Its place among that pool's workers, by their start, from 0. */
  uint32_t first_task; /* Indexes in `tasks`. */
  uint32_t end_task;
  uint64_t start_us;
  uint64_t end_us;
  bool is_main;   /* The first thread of its process, or the whole of one. */
  bool is_helper; /* It does none of the program's work. */
  /* It goes round until an event tells it to stop, as a heartbeat does, so its end holds nobody up.
   */
  bool is_periodic;
  bool is_client; /* It waits for the tasks that a child of it leads. */
};

/* What a worker took from its pool in one piece: a task, a chunk, or a row of very brief tasks. */
struct graph_task {
  const struct profile_task *row; /* Its first. */
  uint64_t count;                 /* Of the calls in all its rows. */
  uint32_t lane;
  uint32_t leader; /* The id of the lane that asked for it and waits for it, or 0. */
  uint32_t first_node;
  uint32_t end_node;
  uint64_t start_us;
  uint64_t end_us;
};

struct pool {
  uint32_t width;       /* The most workers that it had at once. Later ones replace them. */
  uint32_t first_order; /* Its tasks, as indexes into `task_order`. */
  uint32_t end_order;
  bool is_of_threads; /* Its workers share a process. */
};

struct graph {
  const struct profile *profile;
  const struct roles *roles;
  const struct place *places;
  struct node *nodes; /* By lane. One more at the end holds only `first_edge`. */
  uint32_t node_count;
  struct edge *edges; /* By target, and then by time. */
  uint32_t edge_count;
  struct lane *lanes;
  uint32_t lane_count;
  struct graph_task *tasks; /* By lane and start. */
  uint32_t *task_order;     /* Indexes in `tasks`, by pool and start. */
  uint32_t task_count;
  struct pool *pools;
  uint32_t pool_count;
  uint32_t lock_count;
  /* By lock id: whether it is known which lines hold it. If not, its gates keep their order. */
  bool *has_known_holders;
  uint32_t last_lane; /* The id of the one whose end is the run's, or 0 if there are no lanes. */
  uint64_t elapsed_us;
  double cores; /* That it could use: at least 1, and infinite if the profile does not say. */
};

/* Borrows all three. Free the graph even if memory ran out, which gives false. */
bool graph_build(struct graph *graph, const struct profile *profile, const struct roles *roles,
                 const struct place *places);

/* The index of the lane's first node that ends at this time or later, or else of its last. */
uint32_t graph_node_at(const struct graph *graph, uint32_t lane, uint64_t time_us);

void graph_free(struct graph *graph);

static inline uint64_t node_length_us(const struct node *node) {
  return node->end_us - node->start_us;
}

#endif
