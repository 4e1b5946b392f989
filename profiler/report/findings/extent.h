/* When a finding's time was lost, and by whom. */
#ifndef PROFPYTHON_REPORT_FINDINGS_EXTENT_H
#define PROFPYTHON_REPORT_FINDINGS_EXTENT_H

#include "profiler/report/findings/findings.h"
#include "profiler/report/findings/study.h"

/* Who a kind of finding is about. Both are sets, with a bit for each value. */
struct involvement {
  unsigned roles;  /* Of enum work_role. */
  unsigned states; /* Of enum work_state. */
};

/* Sets the finding's times, and lists the processes that had such a thread in or near that time.
 * False if memory ran out. */
bool extent_find(const struct study *study, struct involvement involvement,
                 struct finding *finding);

#endif
