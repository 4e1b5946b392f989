/* One function for each kind of finding. Each is handed a finding with the cost that losses.h
 * gives, and adds the text and the line. It may lower the cost, to 0 if the kind does not apply.
 * False if memory ran out. */
#ifndef PROFPYTHON_REPORT_FINDINGS_KINDS_H
#define PROFPYTHON_REPORT_FINDINGS_KINDS_H

#include "profiler/report/findings/blame.h"
#include "profiler/report/findings/losses.h"

bool worker_startup_explain(const struct study *study, struct finding *finding);
bool serialization_explain(const struct study *study, struct finding *finding);
bool imbalance_explain(const struct study *study, struct finding *finding);
bool serial_phase_explain(const struct study *study, struct finding *finding);
bool gil_explain(const struct study *study, struct finding *finding);
bool oversubscription_explain(const struct study *study, struct finding *finding);

static inline double seconds_of(double time_us) {
  return without_tie(time_us / 1e6);
}

static inline double interval_time_us(const struct study *study,
                                      const struct thread_interval *interval) {
  return study->step_us * (interval->end - interval->first);
}

#endif
