/* Decides which files are the user's own code, where their paths alone do not tell.
 * docs/attribution.md gives the rules. A step of code_index_build. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_OWN_CODE_H
#define PROFPYTHON_REPORT_ANALYSIS_OWN_CODE_H

#include "profiler/report/analysis/code_index.h"

/* Changes the kinds of the index's files. False if memory ran out. */
bool own_code_mark(struct code_index *index, const struct profile *profile);

/* Whether this name of --own or --library stands for any file of the profile. */
bool own_code_name_is_used(const struct code_index *index, const struct profile *profile,
                           const char *name);

#endif
