#include "profiler/report/findings/findings.h"

#include <math.h>

#include "profiler/report/findings/kinds.h"

/* A finding must cost this much, and its kind's share of the run on top. */
#define LEAST_COST_US 100000.0

static const struct {
  const char *name;
  const char *title;
  double least_share;
  bool (*explain)(const struct study *study, struct finding *finding);
} kinds[FINDING_KIND_COUNT] = {
    [FINDING_WORKER_STARTUP] = {"worker_startup", "Worker start-up", 0.2, worker_startup_explain},
    [FINDING_SERIALIZATION] = {"serialization", "Sending data", 0.15, serialization_explain},
    [FINDING_IMBALANCE] = {"imbalance", "Uneven tasks", 0.125, imbalance_explain},
    [FINDING_SERIAL_PHASE] = {"serial_phase", "Serial phase", 0.125, serial_phase_explain},
    [FINDING_GIL] = {"gil", "Waiting for the GIL", 0.15, gil_explain},
    [FINDING_OVERSUBSCRIPTION] = {"oversubscription", "Too many threads", 0.2,
                                  oversubscription_explain},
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
  double cost_us = 0;
  for (uint32_t i = 0; i < study->bin_count; i++) {
    cost_us += loss_us(study, &study->bins[i], kind);
  }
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
  findings->cores = study.workers.cores;
  study_free(&study);
  return is_done;
}

bool findings_find(const struct profile *profile, struct findings *findings) {
  *findings = (struct findings){0};
  /* Outside a chosen label, busy workers would seem idle. */
  bool may_have_any = profile->thread_count > 1 && profile->history.span_count > 0 &&
                      profile->selection.label == NULL &&
                      (double)profile_elapsed_us(profile) >= LEAST_COST_US;
  bool is_done =
      may_have_any ? add_kinds(profile, findings) : cores_count(profile, NULL, &findings->cores);
  if (isinf(findings->cores)) {
    findings->cores = 0;
  }
  return is_done;
}

bool findings_find_for_report(const struct analysis *analysis, struct findings *findings) {
  *findings = (struct findings){0};
  return analysis->options->process != PROFILE_ALL_PROCESSES ||
         findings_find(analysis->profile, findings);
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
  }
  findings->count = 0;
}
