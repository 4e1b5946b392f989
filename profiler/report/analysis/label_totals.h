/* What was spent under each label's name, wherever that name is nested. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_LABEL_TOTALS_H
#define PROFPYTHON_REPORT_ANALYSIS_LABEL_TOTALS_H

#include "profiler/model/label_names.h"
#include "profiler/report/analysis/analysis.h"

struct label_total {
  uint32_t name; /* A text. */
  enum label_kind kind;
  uint64_t of[MEASURE_COUNT]; /* Whole measures only. With inner labels and idle time. */
  /* The wall time of the threads that set it, and not that of the processes started under it,
   * which may idle long after. A request's includes its await time. */
  uint64_t own_wall_us;
  uint64_t rank;     /* In the report's measure. For CPU or wall time, its own wall time. */
  uint32_t function; /* Of the line that label_lines.h finds, or 0. */
  uint32_t line;
};

struct label_totals {
  struct label_total *items; /* Most first. */
  size_t count;
};

/* The text that is the innermost name of a label. */
uint32_t label_totals_name(const struct profile *profile, uint32_t label);

/* The caller frees `items`, even if memory ran out, which gives false. */
bool label_totals_find(const struct analysis *analysis, struct label_totals *totals);

#endif
