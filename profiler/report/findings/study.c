#include "profiler/report/findings/study.h"

#include <stdlib.h>

#include "profiler/report/analysis/cores.h"

bool study_build(struct study *study, const struct profile *profile) {
  const struct history *history = &profile->history;
  *study = (struct study){
      .profile = profile,
      .bin_count = (uint32_t)(history_bin_after(history, history->end_unix_us) -
                              history_bin_after(history, history->start_unix_us)),
      .step_us = (double)history_step_us(history),
  };
  if (!code_index_build(&study->code, profile) ||
      !roles_assign(&study->roles, profile, &study->code)) {
    return false;
  }
  study->launches = launches_find(profile, &study->code, &study->roles);
  study->places = places_find(profile, &study->code, &study->roles);
  study->bins = calloc((size_t)study->bin_count + 1, sizeof(*study->bins));
  return study->launches != NULL && study->places != NULL && study->bins != NULL &&
         workers_find(study) && cores_count(profile, &study->roles, &study->workers.cores) &&
         thread_intervals_find(study) && time_bins_count(study);
}

uint32_t study_bin_after(const struct study *study, uint64_t unix_us) {
  const struct history *history = &study->profile->history;
  if (unix_us <= history->start_unix_us) {
    return 0;
  }
  uint64_t bin =
      history_bin_after(history, unix_us) - history_bin_after(history, history->start_unix_us);
  return bin < study->bin_count ? (uint32_t)bin : study->bin_count;
}

void study_free(struct study *study) {
  code_index_free(&study->code);
  roles_free(&study->roles);
  free(study->launches);
  free(study->places);
  free(study->workers.processes);
  free(study->workers.threads);
  free(study->intervals);
  free(study->bins);
  *study = (struct study){0};
}
