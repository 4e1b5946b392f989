/* Runs a graph again on a simulated, quiet machine. Lanes do their nodes in order, and a pool's
 * tasks go in their recorded order to whichever worker is free. Cores, each process's GIL and the
 * locks whose holders are known are shared as they would be. */
#ifndef PROFPYTHON_REPORT_GRAPH_REPLAY_H
#define PROFPYTHON_REPORT_GRAPH_REPLAY_H

#include "profiler/report/graph/scenario.h"

struct replay_result {
  double elapsed_us;
  /* How often all lanes waited for each other, so that a gate had to be opened early. That happens
   * where tasks that need each other get too few workers. */
  uint32_t stall_count;
};

/* False if memory ran out. */
bool replay_run(const struct graph *graph, const struct scenario *scenario,
                struct replay_result *result);

#endif
