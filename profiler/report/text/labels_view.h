/* The lists of tests, requests, tasks and labels, which the summary shares with their own view.
 * Private to this folder. */
#ifndef PROFPYTHON_REPORT_TEXT_LABELS_VIEW_H
#define PROFPYTHON_REPORT_TEXT_LABELS_VIEW_H

#include "profiler/report/analysis/label_totals.h"
#include "profiler/report/text/screen.h"

enum label_list {
  LABEL_LIST_OWN,
  LABEL_LIST_REQUESTS,
  LABEL_LIST_TASKS,
  LABEL_LIST_TESTS,    /* With their setups and teardowns. */
  LABEL_LIST_FIXTURES, /* And collection. */
  LABEL_LIST_COUNT,
};

/* Leaves out what would show as zero. */
size_t labels_view_count(const struct analysis *analysis, const struct label_totals *totals,
                         enum label_list list);

/* A heading, and at most `row_count` rows. */
void labels_view_write_list(const struct analysis *analysis, const struct label_totals *totals,
                            enum label_list list, size_t row_count, struct screen *screen);

#endif
