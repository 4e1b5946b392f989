#include "profiler/report/findings/extent.h"

#include <stdlib.h>

#include "profiler/report/findings/losses.h"

/* A time bin belongs to the stretch if it loses more than this share of the average. So the stretch
 * covers phases that follow each other closely, but does not reach out for a stray loss. */
#define LEAST_SHARE_OF_AVERAGE 0.5

/* Workers that start just after a serial phase, or end as a long task goes on, are part of it. */
enum {
  MARGIN_DIVISOR = 10
};

struct bin_range {
  uint32_t first;
  uint32_t end;
};

/* The time bins in a row whose losses above that share have the largest sum. */
static struct bin_range find_stretch(const struct study *study, enum finding_kind kind) {
  double least_us = LEAST_SHARE_OF_AVERAGE * loss_in_all_us(study, kind) / study->bin_count;
  struct bin_range best = {0};
  double best_us = 0;
  double sum_us = 0;
  for (uint32_t first = 0, i = 0; i < study->bin_count; i++) {
    sum_us += loss_us(study, &study->bins[i], kind) - least_us;
    if (sum_us <= 0) {
      sum_us = 0;
      first = i + 1;
    } else if (sum_us > best_us) {
      best_us = sum_us;
      best = (struct bin_range){first, i + 1};
    }
  }
  return best;
}

/* Since the profile's origin, and no later than its end. */
static uint64_t bin_start_us(const struct profile *profile, uint32_t bin) {
  const struct history *history = &profile->history;
  uint64_t unix_us =
      (history_bin_after(history, history->start_unix_us) + bin) * history_step_us(history);
  uint64_t end_unix_us = profile_start_unix_us(profile) + profile_elapsed_us(profile);
  return (unix_us < end_unix_us ? unix_us : end_unix_us) - profile_origin_unix_us(profile);
}

bool extent_find(const struct study *study, struct involvement involvement,
                 struct finding *finding) {
  const struct profile *profile = study->profile;
  struct bin_range stretch = find_stretch(study, finding->kind);
  finding->since_us = bin_start_us(profile, stretch.first);
  finding->until_us = bin_start_us(profile, stretch.end);
  finding->processes = calloc(profile->process_count, sizeof(*finding->processes));
  uint32_t margin = (stretch.end - stretch.first) / MARGIN_DIVISOR;
  uint32_t last = 0;
  for (size_t i = 0; finding->processes != NULL && i < study->interval_count; i++) {
    const struct thread_interval *interval = &study->intervals[i];
    uint32_t process = profile_thread(profile, interval->thread)->process;
    if (process != last && interval->first < stretch.end + margin &&
        interval->end + margin > stretch.first && (involvement.roles & 1U << interval->role) != 0 &&
        (involvement.states & 1U << interval->state) != 0) {
      finding->processes[finding->process_count++] = process;
      last = process;
    }
  }
  return finding->processes != NULL;
}
