/* The list of findings, which the summary shares with their own view. Private to this folder. */
#ifndef PROFPYTHON_REPORT_TEXT_FINDINGS_VIEW_H
#define PROFPYTHON_REPORT_TEXT_FINDINGS_VIEW_H

#include "profiler/report/analysis/analysis.h"
#include "profiler/report/findings/findings.h"
#include "profiler/report/text/screen.h"

/* A heading and a row for each finding. The first `explained_count` have their text too. */
void findings_view_write_list(const struct analysis *analysis, const struct findings *findings,
                              size_t explained_count, struct screen *screen);

#endif
