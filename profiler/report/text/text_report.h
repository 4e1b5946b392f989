/* The report for a terminal, in one of its views. */
#ifndef PROFPYTHON_REPORT_TEXT_TEXT_REPORT_H
#define PROFPYTHON_REPORT_TEXT_TEXT_REPORT_H

#include "profiler/report/report.h"

bool text_report_write(const struct profile *profile, const struct report_options *options,
                       struct buffer *output);

#endif
