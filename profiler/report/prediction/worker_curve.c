#include "profiler/report/prediction/worker_curve.h"

#include <math.h>
#include <stdlib.h>

enum {
  MOST_REPLAYED_NODES = 4 * 1000 * 1000,
  REPLAYS_PER_POINT = 2,
  LEAST_POINTS = 3,
  MOST_WORKERS_FACTOR = 4, /* The curve ends at so many times the recorded workers, */
  LEAST_MOST_WORKERS = 16, /* or here, if that is more. */
};

static void add_point(struct worker_curve *curve, size_t most_points, double workers) {
  uint32_t count = (uint32_t)fmin(fmax(round(workers), 1), SCENARIO_MAX_WORKERS);
  for (size_t i = 0; i < curve->count; i++) {
    if (curve->points[i].workers == count) {
      return;
    }
  }
  if (curve->count < most_points) {
    curve->points[curve->count++].workers = count;
  }
}

/* Those that say most come first. */
static void choose_points(struct worker_curve *curve, size_t most_points, double recorded,
                          double cores) {
  static const double factors[] = {1, 2, 0.5, MOST_WORKERS_FACTOR, 0.25};
  double most_workers = fmax(MOST_WORKERS_FACTOR * recorded, LEAST_MOST_WORKERS);
  for (size_t i = 0; i < sizeof(factors) / sizeof(*factors); i++) {
    add_point(curve, most_points, factors[i] * recorded);
  }
  add_point(curve, most_points, fmin(cores, most_workers));
  for (uint32_t workers = 1; workers <= most_workers; workers *= 2) {
    add_point(curve, most_points, workers);
  }
}

static int compare_points(const void *one, const void *other) {
  const struct curve_point *first = one;
  const struct curve_point *second = other;
  return (first->workers > second->workers) - (first->workers < second->workers);
}

static bool predict(const struct predictor *predictor, struct curve_point *point) {
  const struct what_if same_cores = {.workers = point->workers};
  const struct what_if more_cores = {.workers = point->workers, .cores = point->workers};
  point->has_more_cores = point->workers > predictor->graph.cores;
  return predictor_answer(predictor, &same_cores, &point->on_recorded_cores) &&
         (!point->has_more_cores ||
          predictor_answer(predictor, &more_cores, &point->on_more_cores));
}

bool worker_curve_find(struct worker_curve *curve, const struct predictor *predictor) {
  *curve = (struct worker_curve){0};
  size_t affordable =
      MOST_REPLAYED_NODES / REPLAYS_PER_POINT / ((size_t)predictor->graph.node_count + 1);
  if (affordable < LEAST_POINTS) {
    return true;
  }
  choose_points(curve, affordable < WORKER_CURVE_MAX_POINTS ? affordable : WORKER_CURVE_MAX_POINTS,
                predictor->workers.count, predictor->graph.cores);
  qsort(curve->points, curve->count, sizeof(*curve->points), compare_points);
  for (size_t i = 0; i < curve->count; i++) {
    if (!predict(predictor, &curve->points[i])) {
      return false;
    }
  }
  return true;
}
