/* Answers --what-if by replaying the run's graph. docs/predictions.md gives the method. */
#ifndef PROFPYTHON_REPORT_PREDICTION_PREDICTOR_H
#define PROFPYTHON_REPORT_PREDICTION_PREDICTOR_H

#include "profiler/report/analysis/analysis.h"
#include "profiler/report/prediction/scalable_workers.h"

struct predictor {
  const struct analysis *analysis;
  struct place *places;
  struct graph graph;
  struct scalable_workers workers;
  double unchanged_us; /* What a replay of the run as it was gives. */
};

/* Borrows the analysis. Free the predictor even if memory ran out, which gives false. */
bool predictor_begin(struct predictor *predictor, const struct analysis *analysis);

/* Whether the profile can answer. If not, adds the reason, as a message without a full stop. */
bool predictor_can_answer(const struct predictor *predictor, const struct what_if *what_if,
                          struct buffer *reason);

/* The profile can answer. False if memory ran out. */
bool predictor_answer(const struct predictor *predictor, const struct what_if *what_if,
                      struct prediction *prediction);

/* A sentence, for one bit of enum doubt. */
const char *doubt_text(enum doubt doubt);

void predictor_free(struct predictor *predictor);

#endif
