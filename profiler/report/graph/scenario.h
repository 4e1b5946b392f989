/* What a replay does differently from the recorded run. */
#ifndef PROFPYTHON_REPORT_GRAPH_SCENARIO_H
#define PROFPYTHON_REPORT_GRAPH_SCENARIO_H

#include "profiler/report/graph/graph.h"

enum {
  SCENARIO_MAX_WORKERS = 4096
};

struct node_change {
  float factor;   /* Its CPU time and its delay are multiplied by this. */
  float width;    /* It is shared out among this many threads, as far as there are cores. */
  float added_us; /* A delay on top of that. */
  bool skips_gil;
  bool skips_lock;
  bool skips_sources; /* As a gate. Tasks still begin in their order. */
};

struct scenario {
  double cores;
  struct node_change *nodes; /* By index. */
  uint32_t *workers;         /* By pool index: from 1 to SCENARIO_MAX_WORKERS. */
  uint32_t *pieces;          /* By task index: into how many equal tasks it is split. */
};

/* The run as it was. Free the scenario even if memory ran out, which gives false. */
bool scenario_begin(struct scenario *scenario, const struct graph *graph, double cores);

void scenario_free(struct scenario *scenario);

#endif
