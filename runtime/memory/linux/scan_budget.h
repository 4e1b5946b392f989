/* Decides how thoroughly the mappings can be scanned now, so that scans take a small share of the
 * time. This is arithmetic only. Starts zeroed. Its user serialises access. */
#ifndef PROFPYTHON_MEMORY_LINUX_SCAN_BUDGET_H
#define PROFPYTHON_MEMORY_LINUX_SCAN_BUDGET_H

#include "runtime/memory/linux/mapping_table.h"

struct scan_budget {
  int64_t credit_us;
  uint64_t credited_us;
  uint64_t earned_us;   /* When the last scan was made that a long step had earned. */
  uint64_t thorough_us; /* When the last thorough scan was made. */
  /* What the next scan of each kind is expected to cost. */
  uint64_t thorough_cost_us;
  uint64_t edges_cost_us;
};

struct scan_plan {
  enum mapping_scan scan;
  bool uses_credit;
};

/* `step_us` is how long the caller has been in the step that now ends, such as a call into a
 * library. A long step earns its scan, whatever came before it. Short ones share a credit. */
struct scan_plan scan_budget_plan(struct scan_budget *budget, uint64_t now_us, uint64_t step_us);

void scan_budget_charge(struct scan_budget *budget, struct scan_plan plan, uint64_t cost_us);

#endif
