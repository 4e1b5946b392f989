/* The one total of a metric by which two profiles are compared, and which --fail-over limits. */
#ifndef PROFPYTHON_REPORT_DIFF_GROWTH_H
#define PROFPYTHON_REPORT_DIFF_GROWTH_H

#include "profiler/report/report.h"

/* In microseconds or bytes. */
struct growth {
  uint64_t base;
  uint64_t current;
};

/* Of the options' metric, over their base. For wall time it is the time that passed, unless a label
 * is chosen: a sum over threads would grow with every idle worker. */
struct growth growth_of_total(const struct profile *profile, const struct report_options *options);

/* Negative if it shrank, and infinite if it grew from nothing. */
double growth_percent(struct growth growth);

#endif
