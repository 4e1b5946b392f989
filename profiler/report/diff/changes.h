/* What the text views would list for each of two profiles, side by side. */
#ifndef PROFPYTHON_REPORT_DIFF_CHANGES_H
#define PROFPYTHON_REPORT_DIFF_CHANGES_H

#include "profiler/report/analysis/analysis.h"
#include "profiler/report/diff/growth.h"
#include "profiler/report/diff/matching.h"

struct comparison {
  struct analysis base;
  struct analysis current;
  struct function_matching matching;
};

enum change_subject {
  CHANGE_OF_ROLE,
  CHANGE_OF_FUNCTION,
  CHANGE_OF_LINE,
  CHANGE_OF_LABEL,
};

/* It is described by the current profile, unless only the base has it. */
struct change {
  struct growth growth;
  const struct analysis *analysis;
  const struct role_group *group;
  uint32_t label_name; /* A text. */
  uint32_t function;
  uint32_t line;
  enum owner_kind kind;
  uint32_t order; /* The order in which it was found, which settles ties. */
};

struct changes {
  struct change *items; /* Largest first, whichever way it went. */
  size_t count;
};

/* Borrows the profile and the options, which have a base. Free the comparison even if memory ran
 * out, which gives false. */
bool comparison_build(struct comparison *comparison, const struct profile *profile,
                      const struct report_options *options);
void comparison_free(struct comparison *comparison);

/* The caller frees `items`, even if memory ran out, which gives false. */
bool changes_find(const struct comparison *comparison, enum change_subject subject,
                  struct changes *changes);

static inline uint64_t growth_size(struct growth growth) {
  return growth.current > growth.base ? growth.current - growth.base : growth.base - growth.current;
}

#endif
