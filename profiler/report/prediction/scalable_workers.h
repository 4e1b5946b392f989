/* The workers whose number `workers:N` changes: those of the pool that did most, and of pools like
 * it. Without a pool, the threads or processes that did most in one and the same function. */
#ifndef PROFPYTHON_REPORT_PREDICTION_SCALABLE_WORKERS_H
#define PROFPYTHON_REPORT_PREDICTION_SCALABLE_WORKERS_H

#include "profiler/report/graph/scenario.h"

struct scalable_workers {
  uint32_t count; /* That were alive at once, or 0 if there are none. */
  bool *chosen;   /* By the index of a pool, or else of a lane. */
  bool are_in_pools;
  bool has_brief_tasks;
};

/* Free them even if memory ran out, which gives false. */
bool scalable_workers_find(struct scalable_workers *workers, const struct graph *graph);

/* `count` is from 1 to SCENARIO_MAX_WORKERS. */
void scalable_workers_set(const struct scalable_workers *workers, const struct graph *graph,
                          uint32_t count, struct scenario *scenario);

void scalable_workers_free(struct scalable_workers *workers);

#endif
