/* The line at which each process was started. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_LAUNCHES_H
#define PROFPYTHON_REPORT_ANALYSIS_LAUNCHES_H

#include "profiler/report/analysis/roles.h"

/* Zeroed, it is unknown. */
struct launch {
  uint32_t starter; /* Its parent, or the process that started the shell or fork server above it. */
  uint32_t frame;   /* The stack that ends in the starter's innermost user frame, if it has one. */
};

/* The stack that ends where a task was submitted: in the innermost user frame, or else in the
 * innermost outside the standard library. Or 0. */
uint32_t launches_find_submitter(const struct profile *profile, const struct code_index *code,
                                 uint32_t stack);

/* The launches by process, which the caller frees, or NULL if memory ran out. */
struct launch *launches_find(const struct profile *profile, const struct code_index *code,
                             const struct roles *roles);

#endif
