/* One function for each kind of finding. Each gets a fresh trial, and writes its text only if there
 * is a finding. */
#ifndef PROFPYTHON_REPORT_FINDINGS_KINDS_H
#define PROFPYTHON_REPORT_FINDINGS_KINDS_H

#include "profiler/report/findings/trial.h"

void blocked_loop_try(struct trial *trial);
void lock_try(struct trial *trial);
void round_trips_try(struct trial *trial);
void one_at_a_time_try(struct trial *trial);
void gil_try(struct trial *trial);
void worker_startup_try(struct trial *trial);
void serialization_try(struct trial *trial);
void slow_producer_try(struct trial *trial);
void few_workers_try(struct trial *trial);
void serial_phase_try(struct trial *trial);
void imbalance_try(struct trial *trial);
void oversubscription_try(struct trial *trial);

#endif
