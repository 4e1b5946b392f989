/* When to scan next. A scan follows the processes of the run, and a search lists the whole machine
 * for descendants that nobody has named. Both rest in proportion to what they cost. */
#ifndef PROFPYTHON_AGGREGATOR_PROCESSES_SCAN_SCHEDULE_H
#define PROFPYTHON_AGGREGATOR_PROCESSES_SCAN_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

struct scan_schedule {
  uint64_t period_us;
  uint64_t next_scan_us;
  uint64_t next_search_us;
};

struct scan_schedule scan_schedule_start(uint64_t now_us);

/* These two follow a scan or a search that took `cost_us` of CPU time. */
void scan_schedule_note_scan(struct scan_schedule *schedule, uint64_t now_us, uint64_t cost_us,
                             bool is_wanted_soon);
void scan_schedule_note_search(struct scan_schedule *schedule, uint64_t now_us, uint64_t cost_us);

/* Brings the next scan forward if scans have slowed down. Returns whether it did. */
bool scan_schedule_hasten(struct scan_schedule *schedule);

#endif
