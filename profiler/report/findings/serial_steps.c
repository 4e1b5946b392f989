/* Tells the workers of a pool from the steps of a serial program, such as the installer, the build
 * backend and the tests that tox runs. The lives of steps can overlap too, since one step may wait
 * for another or stay idle for later. So this decides by role: the processes of a role are workers
 * if a library runs them as such, if two of them live side by side, or if one works beside another
 * child.
 */
#include <stdlib.h>

#include "profiler/report/findings/study.h"

enum {
  /* The start of a process that was first seen from outside is rounded down by up to this much. */
  START_ERROR_US = 10000,
  LEAST_SHARED_BINS = 4, /* A step's end and the next one's start may fall in the same bin. */
};

struct role_state {
  bool is_pool;
  uint32_t longest_lived; /* Of its processes so far, the one that ends last. */
};

struct sharing {
  uint32_t running_bins;
  uint32_t shared_bins; /* In which another child ran too. */
  uint32_t partner;     /* The last such child. */
};

static bool is_worker(const struct study *study, uint32_t process) {
  return study->workers.processes[process].role == ROLE_WORKER;
}

static bool is_run_by_library(const struct study *study, uint32_t process) {
  return study->workers.processes[process].statistics.is_in_child ||
         profile_process(study->profile, process)->origin == PROCESS_ORIGIN_FORK;
}

static bool are_siblings(const struct study *study, uint32_t one, uint32_t other) {
  return one != other && study->launches[one].starter == study->launches[other].starter &&
         profile_process(study->profile, one)->parent != other &&
         profile_process(study->profile, other)->parent != one;
}

static void find_equal_siblings(const struct study *study, struct role_state *roles) {
  for (uint32_t id = 1; id <= study->profile->process_count; id++) {
    const struct profile_process *process = profile_process(study->profile, id);
    struct role_state *role = &roles[study->roles.processes[id].role];
    if (!is_worker(study, id)) {
      continue;
    }
    uint32_t other = role->longest_lived;
    uint64_t other_end_us = other != 0 ? profile_process(study->profile, other)->end_unix_us : 0;
    role->is_pool |= study->workers.processes[id].statistics.is_in_child;
    role->is_pool |=
        process->start_unix_us + START_ERROR_US < other_end_us && are_siblings(study, id, other);
    if (process->end_unix_us > other_end_us) {
      role->longest_lived = id;
    }
  }
}

/* `runners` has, by bin, the first child that was seen to run in it. */
static void add_span(const struct study *study, const struct history_span *span, uint32_t *runners,
                     struct sharing *sharings) {
  uint32_t id = profile_thread(study->profile, span->thread)->process;
  if (!is_worker(study, id) || !span_is_running(span)) {
    return;
  }
  uint32_t end = study_bin_after(study, span->end_unix_us);
  for (uint32_t bin = study_bin_after(study, span->start_unix_us); bin < end; bin++) {
    uint32_t other = runners[bin];
    sharings[id].running_bins++;
    if (other == 0) {
      runners[bin] = id;
    } else if (are_siblings(study, id, other)) {
      sharings[id].shared_bins++;
      sharings[id].partner = other;
      sharings[other].shared_bins++;
      sharings[other].partner = id;
    }
  }
}

static bool find_busy_siblings(const struct study *study, struct role_state *roles) {
  const struct profile *profile = study->profile;
  uint32_t *runners = calloc((size_t)study->bin_count + 1, sizeof(*runners));
  struct sharing *sharings = calloc((size_t)profile->process_count + 1, sizeof(*sharings));
  bool has_memory = runners != NULL && sharings != NULL;
  for (size_t i = 0; has_memory && i < profile->history.span_count; i++) {
    add_span(study, &profile->history.spans[i], runners, sharings);
  }
  for (uint32_t id = 1; has_memory && id <= profile->process_count; id++) {
    const struct sharing *sharing = &sharings[id];
    if (sharing->shared_bins >= LEAST_SHARED_BINS &&
        sharing->shared_bins > sharing->running_bins / 2) {
      roles[study->roles.processes[id].role].is_pool = true;
      roles[study->roles.processes[sharing->partner].role].is_pool = true;
    }
  }
  free(runners);
  free(sharings);
  return has_memory;
}

bool serial_steps_find(struct study *study) {
  struct role_state *roles = calloc((size_t)study->roles.names.count + 1, sizeof(*roles));
  if (roles == NULL) {
    return false;
  }
  find_equal_siblings(study, roles);
  bool is_done = find_busy_siblings(study, roles);
  for (uint32_t id = 1; id <= study->profile->process_count; id++) {
    if (is_worker(study, id) && !is_run_by_library(study, id) &&
        !roles[study->roles.processes[id].role].is_pool) {
      study->workers.processes[id].role = ROLE_LEADER;
    }
  }
  free(roles);
  return is_done;
}
