/* Divides each time bin among the kinds of finding, so that no time is blamed twice. */
#ifndef PROFPYTHON_REPORT_FINDINGS_LOSSES_H
#define PROFPYTHON_REPORT_FINDINGS_LOSSES_H

#include "profiler/report/findings/findings.h"
#include "profiler/report/findings/study.h"

/* How much of the time bin was lost in this way. */
double loss_us(const struct study *study, const struct time_bin *bin, enum finding_kind kind);

double loss_in_all_us(const struct study *study, enum finding_kind kind);

/* How many of `width` workers could be busy at once. At least 1. */
double loss_usable_width(const struct study *study, uint32_t width);

#endif
