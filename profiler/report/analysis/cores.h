/* The cores that a run could use, over all its hosts. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_CORES_H
#define PROFPYTHON_REPORT_ANALYSIS_CORES_H

#include "profiler/report/analysis/roles.h"

/* At least 1, and infinite if the profile does not say. With `roles`, only the workers' cores count
 * if they did most of the work. False if memory ran out. */
bool cores_count(const struct profile *profile, const struct roles *roles, double *cores);

#endif
