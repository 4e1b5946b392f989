/* The JSON report: every process, function and line, with nothing folded. */
#ifndef PROFPYTHON_REPORT_JSON_REPORT_H
#define PROFPYTHON_REPORT_JSON_REPORT_H

#include "profiler/report/report.h"

bool json_report_write(const struct profile *profile, const struct report_options *options,
                       struct buffer *output);

#endif
