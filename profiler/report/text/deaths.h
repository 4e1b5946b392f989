/* What the text views say about processes that were killed. Private to this folder. */
#ifndef PROFPYTHON_REPORT_TEXT_DEATHS_H
#define PROFPYTHON_REPORT_TEXT_DEATHS_H

#include "profiler/report/analysis/analysis.h"
#include "profiler/report/text/screen.h"

/* Tells of the most telling death, and counts the others. Nothing for an orderly shutdown. */
void deaths_warn(const struct analysis *analysis, struct screen *screen);

#endif
