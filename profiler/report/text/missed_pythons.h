/* The warning about Pythons that are not profiled: one sentence for each reason, with its cure. */
#ifndef PROFPYTHON_REPORT_TEXT_MISSED_PYTHONS_H
#define PROFPYTHON_REPORT_TEXT_MISSED_PYTHONS_H

#include "profiler/report/analysis/analysis.h"
#include "profiler/report/text/screen.h"

void missed_pythons_warn(const struct analysis *analysis, struct screen *screen);

#endif
