/* Finds the line that explains a label: the innermost one that, with all it calls, took a large
 * part of it. Where the work is spread thin, that says more than the hottest line does. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_LABEL_LINES_H
#define PROFPYTHON_REPORT_ANALYSIS_LABEL_LINES_H

#include "profiler/report/analysis/label_totals.h"

/* Sets `function` and `line` in the first `most` totals of each kind. False if memory ran out. */
bool label_lines_find(const struct analysis *analysis, struct label_totals *totals, size_t most);

#endif
