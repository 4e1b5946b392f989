#include "profiler/report/findings/findings.h"

#include <stdlib.h>

#include "profiler/report/findings/kinds.h"

static const struct {
  const char *name;
  const char *title;
  double least_share; /* Of the run, which its cure must save. */
  void (*try_cure)(struct trial *trial);
} kinds[FINDING_KIND_COUNT] = {
    [FINDING_BLOCKED_LOOP] = {"blocked_loop", "Blocked event loop", 0.15, blocked_loop_try},
    [FINDING_LOCK] = {"lock", "Waiting for a lock", 0.125, lock_try},
    [FINDING_ROUND_TRIPS] = {"round_trips", "Round trips", 0.2, round_trips_try},
    [FINDING_ONE_AT_A_TIME] = {"one_at_a_time", "One at a time", 0.15, one_at_a_time_try},
    [FINDING_GIL] = {"gil", "Waiting for the GIL", 0.15, gil_try},
    [FINDING_WORKER_STARTUP] = {"worker_startup", "Worker start-up", 0.2, worker_startup_try},
    [FINDING_SERIALIZATION] = {"serialization", "Sending data", 0.15, serialization_try},
    [FINDING_SLOW_PRODUCER] = {"slow_producer", "Slow producer", 0.15, slow_producer_try},
    [FINDING_FEW_WORKERS] = {"few_workers", "Too few workers", 0.2, few_workers_try},
    [FINDING_SERIAL_PHASE] = {"serial_phase", "Serial phase", 0.125, serial_phase_try},
    [FINDING_IMBALANCE] = {"imbalance", "Uneven tasks", 0.1, imbalance_try},
    [FINDING_OVERSUBSCRIPTION] = {"oversubscription", "Too many threads", 0.2,
                                  oversubscription_try},
};

static void insert(struct findings *findings, struct finding finding) {
  size_t index = findings->count++;
  for (; index > 0 && findings->items[index - 1].cost_us < finding.cost_us; index--) {
    findings->items[index] = findings->items[index - 1];
  }
  findings->items[index] = finding;
}

static bool add_kinds(const struct profile *profile, struct findings *findings) {
  struct study study;
  struct trial trial = {0};
  bool is_done = study_build(&study, profile) && trial_begin(&trial, &study);
  for (unsigned kind = 0; is_done && kind < FINDING_KIND_COUNT; kind++) {
    trial.least_share = kinds[kind].least_share;
    kinds[kind].try_cure(&trial);
    if (trial.text.size > 0) {
      insert(findings, trial_conclude(&trial, (enum finding_kind)kind));
    }
    trial_reset(&trial);
    is_done = !trial.has_failed && !trial.text.has_failed;
  }
  trial_free(&trial);
  study_free(&study);
  return is_done;
}

bool findings_find(const struct profile *profile, struct findings *findings) {
  *findings = (struct findings){0};
  /* Outside a chosen label, or without their old tasks, busy workers would seem idle. */
  bool may_have_any =
      !profile->is_folded &&
      (profile->thread_count > 1 || profile->waits.count > 0 || profile->has_awaits) &&
      profile->history.span_count > 0 && !profile_selection_picks_samples(&profile->selection) &&
      (double)profile_elapsed_us(profile) >= TRIAL_LEAST_SAVING_US;
  return !may_have_any || add_kinds(profile, findings);
}

bool findings_find_for_report(const struct analysis *analysis, struct findings *findings) {
  *findings = (struct findings){0};
  struct hangs hangs;
  bool is_done = hangs_find(analysis, &hangs);
  if (is_done && analysis->options->process == PROFILE_ALL_PROCESSES &&
      !hangs_dominate(&hangs, analysis->profile)) {
    is_done = findings_find(analysis->profile, findings);
  }
  findings->hangs = hangs;
  return is_done;
}

struct finding hang_as_finding(const struct profile *profile, const struct hang *hang) {
  uint64_t origin_unix_us = profile_origin_unix_us(profile);
  uint32_t frame = hang_frame(hang);
  return (struct finding){
      .cost_us = hang->until_unix_us - hang->since_unix_us,
      .function = frame != 0 ? profile_stack(profile, frame)->function : 0,
      .line = frame != 0 ? profile_stack(profile, frame)->line : 0,
      .since_us = hang->since_unix_us > origin_unix_us ? hang->since_unix_us - origin_unix_us : 0,
      .until_us = hang->until_unix_us > origin_unix_us ? hang->until_unix_us - origin_unix_us : 0,
      .processes = hang->processes,
      .process_count = hang->process_count,
  };
}

const char *finding_kind_name(enum finding_kind kind) {
  return kinds[kind].name;
}

const char *finding_kind_title(enum finding_kind kind) {
  return kinds[kind].title;
}

void findings_free(struct findings *findings) {
  for (size_t i = 0; i < FINDING_KIND_COUNT; i++) {
    buffer_free(&findings->items[i].text);
    free(findings->items[i].processes);
  }
  hangs_free(&findings->hangs);
  *findings = (struct findings){0};
}
