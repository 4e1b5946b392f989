#include "profiler/report/findings/findings.h"

#include <stdlib.h>

#include "profiler/report/findings/extent.h"
#include "profiler/report/findings/kinds.h"

/* A finding must cost this much, and its kind's share of the run on top. */
#define LEAST_COST_US 100000.0

enum {
  WORKERS = 1U << ROLE_WORKER,
  ALL_WHO_WORK = WORKERS | 1U << ROLE_LEADER,
  ANYONE = ALL_WHO_WORK | 1U << ROLE_NONE | 1U << ROLE_SERVICE | 1U << ROLE_FORK_SERVER,
};

enum {
  STARTING = 1U << WORK_START | 1U << WORK_BLOCKED_START,
  IN_TASKS = 1U << WORK_TASK | 1U << WORK_LIBRARY,
  IN_ANY_STATE = (1U << (WORK_OTHER + 1)) - 1,
};

static const struct {
  const char *name;
  const char *title;
  double least_share;
  bool (*explain)(const struct study *study, struct finding *finding);
  struct involvement involvement;
} kinds[FINDING_KIND_COUNT] = {
    [FINDING_WORKER_STARTUP] =
        {"worker_startup", "Worker start-up", 0.2, worker_startup_explain, {ANYONE, STARTING}},
    [FINDING_SERIALIZATION] =
        {"serialization", "Sending data", 0.15, serialization_explain, {ANYONE, 1U << WORK_SEND}},
    [FINDING_IMBALANCE] =
        {"imbalance", "Uneven tasks", 0.125, imbalance_explain, {WORKERS, IN_ANY_STATE}},
    [FINDING_SERIAL_PHASE] =
        {"serial_phase", "Serial phase", 0.125, serial_phase_explain, {ALL_WHO_WORK, IN_ANY_STATE}},
    [FINDING_GIL] =
        {"gil", "Waiting for the GIL", 0.15, gil_explain, {ANYONE, 1U << WORK_GIL_WAIT}},
    [FINDING_OVERSUBSCRIPTION] =
        {"oversubscription", "Too many threads", 0.2, oversubscription_explain, {ANYONE, IN_TASKS}},
};

static void insert(struct findings *findings, struct finding finding) {
  size_t index = findings->count++;
  for (; index > 0 && findings->items[index - 1].cost_us < finding.cost_us; index--) {
    findings->items[index] = findings->items[index - 1];
  }
  findings->items[index] = finding;
}

static bool add_kind(const struct study *study, enum finding_kind kind, struct findings *findings) {
  double least_us = LEAST_COST_US + kinds[kind].least_share * study->elapsed_us;
  double cost_us = loss_in_all_us(study, kind);
  if (cost_us < least_us) {
    return true;
  }
  double whole_us = (double)profile_elapsed_us(study->profile);
  struct finding finding = {.kind = kind, .cost_us = (uint64_t)lesser(cost_us, whole_us)};
  bool is_done = kinds[kind].explain(study, &finding) && !finding.text.has_failed;
  if (is_done && finding.function == 0) {
    struct blame blame = {.study = study};
    blame_leader(&blame, kind);
    is_done = blame_finish(&blame, &finding);
  }
  if (is_done && (double)finding.cost_us >= least_us) {
    is_done = extent_find(study, kinds[kind].involvement, &finding);
    insert(findings, finding);
  } else {
    buffer_free(&finding.text);
  }
  return is_done;
}

static bool add_kinds(const struct profile *profile, struct findings *findings) {
  struct study study;
  bool is_done = study_build(&study, profile);
  for (unsigned kind = 0; is_done && kind < FINDING_KIND_COUNT; kind++) {
    is_done = add_kind(&study, (enum finding_kind)kind, findings);
  }
  study_free(&study);
  return is_done;
}

bool findings_find(const struct profile *profile, struct findings *findings) {
  *findings = (struct findings){0};
  /* Outside a chosen label, busy workers would seem idle. */
  bool may_have_any = profile->thread_count > 1 && profile->history.span_count > 0 &&
                      !profile_selection_picks_samples(&profile->selection) &&
                      (double)profile_elapsed_us(profile) >= LEAST_COST_US;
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
