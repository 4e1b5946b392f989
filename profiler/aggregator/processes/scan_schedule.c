#include "profiler/aggregator/processes/scan_schedule.h"

enum {
  /* The period grows by a half after each scan that finds nothing going on. */
  SHORTEST_PERIOD_US = 100000,
  LONGEST_PERIOD_US = 1000000,
  /* A scan or a search takes at most one part in so many of a core. */
  SCAN_REST_FACTOR = 100,
  SEARCH_REST_FACTOR = 2000,
};

struct scan_schedule scan_schedule_start(uint64_t now_us) {
  return (struct scan_schedule){.period_us = SHORTEST_PERIOD_US,
                                .next_scan_us = now_us + SHORTEST_PERIOD_US,
                                .next_search_us = now_us + SHORTEST_PERIOD_US};
}

void scan_schedule_note_scan(struct scan_schedule *schedule, uint64_t now_us, uint64_t cost_us,
                             bool is_wanted_soon) {
  uint64_t slower_us = schedule->period_us + schedule->period_us / 2;
  slower_us = slower_us < LONGEST_PERIOD_US ? slower_us : LONGEST_PERIOD_US;
  schedule->period_us = is_wanted_soon ? SHORTEST_PERIOD_US : slower_us;
  uint64_t rest_us = cost_us * SCAN_REST_FACTOR;
  schedule->next_scan_us = now_us + (rest_us > schedule->period_us ? rest_us : schedule->period_us);
}

void scan_schedule_note_search(struct scan_schedule *schedule, uint64_t now_us, uint64_t cost_us) {
  schedule->next_search_us = now_us + cost_us * SEARCH_REST_FACTOR;
}

bool scan_schedule_hasten(struct scan_schedule *schedule) {
  if (schedule->period_us == SHORTEST_PERIOD_US) {
    return false;
  }
  schedule->period_us = SHORTEST_PERIOD_US;
  schedule->next_scan_us = 0;
  return true;
}
