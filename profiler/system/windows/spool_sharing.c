/* Windows has no spool. A spool holds the samples that a thread takes of itself, whereas here the
 * sampler thread takes all samples, and sends each at once. */
#include "profiler/system/spool.h"

struct spool *spool_offer(run_pipe_t pipe, run_pipe_t console_slot) {
  (void)console_slot;
  (void)pipe;
  return NULL;
}

struct spool *spool_accept(run_pipe_t pipe, run_pipe_t *console_slot) {
  *console_slot = RUN_PIPE_FAILED;
  (void)pipe;
  return NULL;
}

void spool_release(struct spool *spool) {
  (void)spool;
}

void spool_sleep(struct spool *spool, unsigned pause, uint64_t deadline_us) {
  (void)spool;
  (void)pause;
  (void)deadline_us;
}

void spool_wake(struct spool *spool) {
  (void)spool;
}
