/* The two lists of the live view, busiest first. */
#ifndef PROFPYTHON_REPORT_LIVE_RANKING_H
#define PROFPYTHON_REPORT_LIVE_RANKING_H

#include "profiler/report/live/live_view.h"

struct ranked_row {
  const struct live_totals_entry *entry;
  const struct live_totals_entry *place; /* Where a process has lately been, or NULL. */
  uint64_t recent;
  uint64_t total;
  uint64_t rank;
};

struct ranking {
  struct ranked_row *rows; /* The caller frees them, even if memory ran out, which gives false. */
  size_t count;
  uint64_t recent; /* Over all processes, those that have ended included. */
};

/* By CPU time. Only those that still run, unless the view ranks by totals. */
bool ranking_of_processes(const struct live_view *view, struct ranking *ranking);

/* Functions or lines, by the view's metric. */
bool ranking_of_code(const struct live_view *view, struct ranking *ranking);

/* False for the metrics of memory held at one time, which have no rate. */
static inline bool metric_accumulates(enum report_metric metric) {
  return metric != REPORT_METRIC_PEAK && metric != REPORT_METRIC_LIVE;
}

#endif
