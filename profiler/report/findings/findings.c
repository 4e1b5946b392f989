#include "profiler/report/findings/findings.h"

static const struct {
  const char *name;
  const char *title;
} kinds[FINDING_KIND_COUNT] = {
    [FINDING_WORKER_STARTUP] = {"worker_startup", "Worker start-up"},
    [FINDING_SERIALIZATION] = {"serialization", "Sending data"},
    [FINDING_IMBALANCE] = {"imbalance", "Uneven tasks"},
    [FINDING_SERIAL_PHASE] = {"serial_phase", "Serial phase"},
    [FINDING_GIL] = {"gil", "Waiting for the GIL"},
    [FINDING_OVERSUBSCRIPTION] = {"oversubscription", "Too many threads"},
};

bool findings_find(const struct profile *profile, struct findings *findings) {
  (void)profile;
  *findings = (struct findings){0};
  return true;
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
