/* By its stack alone, a worker that waits outside any task is idle. What it waited for can show
 * that it was held up instead: it could not send its result, could not end, or wanted a lock that
 * the program had taken. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_HELD_UP_WORKERS_H
#define PROFPYTHON_REPORT_ANALYSIS_HELD_UP_WORKERS_H

#include "profiler/report/analysis/analysis.h"

/* Clears `is_idle` in the credits of this mode where most waiting was of that kind. Needs only the
 * analysis's profile, code and roles. False if memory ran out. */
bool held_up_workers_mark(const struct analysis *analysis, unsigned mode, struct credit *credits);

#endif
