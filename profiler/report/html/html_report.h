/* One file that works offline. The C code supplies samples and what the text views know about them,
 * and the page sums them up as its reader narrows the view. */
#ifndef PROFPYTHON_REPORT_HTML_HTML_REPORT_H
#define PROFPYTHON_REPORT_HTML_HTML_REPORT_H

#include "profiler/report/report.h"

bool html_report_write(const struct profile *profile, const struct report_options *options,
                       struct buffer *output);

#endif
