/* The reports that compare a profile with `options->base`. */
#ifndef PROFPYTHON_REPORT_DIFF_DIFF_H
#define PROFPYTHON_REPORT_DIFF_DIFF_H

#include "profiler/report/report.h"

report_writer diff_text_write;
report_writer diff_json_write;

#endif
