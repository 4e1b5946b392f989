/* No spool is offered. It serves samples that a thread takes of itself, and here the sampler thread
 * takes them all, and sends each at once. */
#include "profiler/system/spool.h"

intptr_t spool_offer(run_pipe_t pipe) {
  (void)pipe;
  return SPOOL_NONE;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): other systems write to it. */
size_t spool_recover(intptr_t handle, uint64_t received_size, char *buffer, size_t capacity) {
  (void)handle;
  (void)received_size;
  (void)buffer;
  (void)capacity;
  return 0;
}

void spool_close(intptr_t handle) {
  (void)handle;
}

struct spool *spool_accept(run_pipe_t pipe) {
  (void)pipe;
  return NULL;
}

void spool_release(struct spool *spool) {
  (void)spool;
}
