/* Finds the line that explains a label: its hottest. If no line stands out in a test or a fixture,
 * it finds the line of the test or fixture itself that took most with its callees. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_LABEL_LINES_H
#define PROFPYTHON_REPORT_ANALYSIS_LABEL_LINES_H

#include "profiler/report/analysis/label_totals.h"

/* Sets `function` and `line` in the first `most` totals of each kind. False if memory ran out. */
bool label_lines_find(const struct analysis *analysis, struct label_totals *totals, size_t most);

#endif
