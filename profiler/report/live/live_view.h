/* One screen of --live: which processes and which code are busy now, and have been in all. */
#ifndef PROFPYTHON_REPORT_LIVE_LIVE_VIEW_H
#define PROFPYTHON_REPORT_LIVE_LIVE_VIEW_H

#include "profiler/report/live/live_totals.h"

struct live_view {
  const struct analysis *analysis;
  const struct live_totals *totals;  /* Of that analysis. */
  const struct live_totals *earlier; /* "Now" is all that came since. */
  enum report_metric metric;
  bool shows_lines; /* In place of functions. */
  bool ranks_by_total;
  bool shows_stacks;   /* In place of both lists. */
  bool can_scroll;     /* Otherwise the stacks take as many rows as they need. */
  size_t skipped_rows; /* Of the stacks. */
  unsigned columns;
  unsigned rows;
};

/* Appends lines that fit the columns, and the rows if there are at least a dozen. Lowers
 * `skipped_rows` if it is past the end. False if memory ran out. */
bool live_view_write(struct live_view *view, struct buffer *output);

static inline uint64_t live_view_span_us(const struct live_view *view) {
  uint64_t end_us = view->totals->elapsed_us;
  return end_us > view->earlier->elapsed_us ? end_us - view->earlier->elapsed_us : 1;
}

#endif
