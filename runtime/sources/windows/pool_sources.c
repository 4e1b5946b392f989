/* Windows has neither timed calls nor timers, so a worker cannot watch its tasks. */
#include "runtime/sources/submission_source.h"
#include "runtime/sources/worker_source.h"

void worker_source_follow_fork(struct sampled_thread *thread) {
  (void)thread;
}

void worker_source_begin_call(struct worker_source *source, struct sampled_thread *thread,
                              uint64_t began_us) {
  (void)source;
  (void)thread;
  (void)began_us;
}

void worker_source_end_call(struct worker_source *source, struct sampled_thread *thread,
                            uint64_t began_us, uint64_t ended_us) {
  (void)ended_us;
  worker_source_begin_call(source, thread, began_us);
}

bool worker_source_expire(struct worker_source *source, struct sampled_thread *thread) {
  (void)source;
  (void)thread;
  return true;
}

uint64_t worker_source_plan_expiry(const struct worker_source *source,
                                   struct sampled_thread *thread, uint64_t sample_in_us) {
  (void)source;
  (void)thread;
  return sample_in_us;
}

void worker_source_end(struct worker_source *source, struct sampled_thread *thread) {
  (void)source;
  (void)thread;
}

void submission_source_start(struct submission_access access) {
  (void)access;
}

bool submission_source_may_have_pools(void) {
  return false;
}
