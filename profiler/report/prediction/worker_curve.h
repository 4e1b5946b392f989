/* The predicted elapsed time at a few numbers of workers. A large profile gets fewer points, so
 * that the time for all replays is bounded. */
#ifndef PROFPYTHON_REPORT_PREDICTION_WORKER_CURVE_H
#define PROFPYTHON_REPORT_PREDICTION_WORKER_CURVE_H

#include "profiler/report/prediction/predictor.h"

enum {
  WORKER_CURVE_MAX_POINTS = 9
};

struct curve_point {
  uint32_t workers;
  bool has_more_cores; /* There are more workers than the run had cores. */
  struct prediction on_recorded_cores;
  struct prediction on_more_cores; /* As many as workers. */
};

struct worker_curve {
  struct curve_point points[WORKER_CURVE_MAX_POINTS]; /* By workers. */
  size_t count;                                       /* 0 if the profile is too large. */
};

/* The predictor can answer `workers:N`. False if memory ran out. */
bool worker_curve_find(struct worker_curve *curve, const struct predictor *predictor);

#endif
