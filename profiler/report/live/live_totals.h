/* What each process of a run had spent, and on which line, when its profile was read. Two readings
 * of a growing profile may number things differently, so entries are known by names. Zeroed totals
 * are those of a run's start. */
#ifndef PROFPYTHON_REPORT_LIVE_LIVE_TOTALS_H
#define PROFPYTHON_REPORT_LIVE_LIVE_TOTALS_H

#include "profiler/report/analysis/analysis.h"

/* An entry has the ids of the profile from which it was made. */
struct live_totals_entry {
  uint32_t process;
  uint32_t function; /* 0 in the entry for a whole process, which has only CPU time. */
  uint32_t line;
  enum owner_kind kind;
  bool is_idle;
  uint64_t amounts[REPORT_METRIC_COUNT];
};

struct live_totals {
  struct intern_table keys;
  struct live_totals_entry *entries; /* By key, less 1. A process's own comes before its lines. */
  size_t capacity;
  uint64_t elapsed_us;
};

/* Free the totals even if memory ran out, which gives false. */
bool live_totals_build(struct live_totals *totals, const struct analysis *analysis);

/* What has been added to the entry at `index` since the earlier totals. */
uint64_t live_totals_gain(const struct live_totals *totals, size_t index,
                          const struct live_totals *earlier, enum report_metric metric);

/* Leaves the totals zeroed. */
void live_totals_free(struct live_totals *totals);

#endif
