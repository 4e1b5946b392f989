/* What the text views say about the machines of a merged profile. Private to this folder. */
#ifndef PROFPYTHON_REPORT_TEXT_HOSTS_H
#define PROFPYTHON_REPORT_TEXT_HOSTS_H

#include "profiler/report/analysis/analysis.h"
#include "profiler/report/text/screen.h"

/* The hosts with their CPU time, busiest first. Nothing if there is only one. */
void hosts_write_line(const struct analysis *analysis, struct screen *screen);

/* Names the hosts whose part is missing, if any. */
void hosts_warn_of_missing(const struct analysis *analysis, struct screen *screen);

#endif
