/* What each process of a run had spent, and on which line, when its profile was read. Two readings
 * of a growing profile may number things differently, so entries are known by names. A zeroed
 * ledger is that of a run's start. */
#ifndef PROFPYTHON_REPORT_LIVE_LEDGER_H
#define PROFPYTHON_REPORT_LIVE_LEDGER_H

#include "profiler/report/analysis/analysis.h"

/* Its ids are those of the profile from which it was made. */
struct ledger_entry {
  uint32_t process;
  uint32_t function; /* 0 in the entry for a whole process, which has only CPU time. */
  uint32_t line;
  enum owner_kind kind;
  bool is_idle;
  uint64_t amounts[REPORT_METRIC_COUNT];
};

struct ledger {
  struct intern_table keys;
  struct ledger_entry *entries; /* By key, less 1. A process's own comes before its lines. */
  size_t capacity;
  uint64_t elapsed_us;
};

/* Free the ledger even if memory ran out, which gives false. */
bool ledger_build(struct ledger *ledger, const struct analysis *analysis);

/* What has been added to the entry at `index` since the earlier ledger. */
uint64_t ledger_gain(const struct ledger *ledger, size_t index, const struct ledger *earlier,
                     enum report_metric metric);

/* Leaves it zeroed. */
void ledger_free(struct ledger *ledger);

#endif
