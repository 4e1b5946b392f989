/* The deadlocks and lost workers with which a text view begins. */
#ifndef PROFPYTHON_REPORT_TEXT_HANGS_VIEW_H
#define PROFPYTHON_REPORT_TEXT_HANGS_VIEW_H

#include "profiler/report/hangs/hangs.h"
#include "profiler/report/text/screen.h"

#define HANGS_VIEW_ANY_HEIGHT SIZE_MAX

/* Leaves out callers, later hangs, and at last the text of lines, so as to fit in `most_lines`. The
 * first hang is told in any case. Returns how many were told. */
size_t hangs_view_write_list(const struct analysis *analysis, const struct hangs *hangs,
                             size_t most_lines, struct screen *screen);

/* Finds them too. False if memory ran out. */
bool hangs_view_write(const struct analysis *analysis, size_t most_lines, struct screen *screen);

#endif
