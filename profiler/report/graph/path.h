/* The critical path: the chain of work and waits, across threads and processes, that decided the
 * run's elapsed time. */
#ifndef PROFPYTHON_REPORT_GRAPH_PATH_H
#define PROFPYTHON_REPORT_GRAPH_PATH_H

#include "profiler/report/graph/graph.h"

/* A part of one node. Of a gate, it is the time that it took to wake, or all of a wait whose other
 * side is unknown. */
struct leg {
  const struct node *node; /* NULL for time before or after all lanes. */
  uint64_t start_us;
  uint64_t end_us;
};

/* The legs are in time order, and cover the elapsed time exactly. A zeroed path is an empty one. */
struct path {
  struct leg *legs;
  size_t count;
  size_t capacity;
};

/* Borrows from the graph. Free the path even if memory ran out, which gives false. */
bool path_find(struct path *path, const struct graph *graph);

void path_free(struct path *path);

#endif
