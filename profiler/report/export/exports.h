/* The formats of other tools: each is the `write` of a row in report.c, and has a file of its own.
 * None folds a frame, and each adds up to the JSON report's totals. */
#ifndef PROFPYTHON_REPORT_EXPORT_EXPORTS_H
#define PROFPYTHON_REPORT_EXPORT_EXPORTS_H

#include "profiler/report/report.h"

report_writer chrome_write;
report_writer collapsed_write;
report_writer firefox_write;
report_writer pprof_write;
report_writer pstats_write;
report_writer speedscope_write;

#endif
