/* Pairs the functions of two profiles of one program, although lines, files and folders may have
 * moved between them. docs/comparing.md gives the rules. */
#ifndef PROFPYTHON_REPORT_DIFF_MATCHING_H
#define PROFPYTHON_REPORT_DIFF_MATCHING_H

#include "profiler/model/profile.h"

/* Each array is indexed by function, and holds its one partner in the other profile, or 0. */
struct function_matching {
  uint32_t *current_of_base;
  uint32_t *base_of_current;
};

/* Free the matching even if memory ran out, which gives false. */
bool function_matching_build(struct function_matching *matching, const struct profile *base,
                             const struct profile *current);

void function_matching_free(struct function_matching *matching);

#endif
