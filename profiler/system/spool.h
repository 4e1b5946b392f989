/* Shared memory that holds a copy of what a process has yet to send. If the process is killed, the
 * aggregator reads the rest of its stream there. So a busy process need not wake its sampler thread
 * for each sample, which would cost more than the sample does. */
#ifndef PROFPYTHON_SYSTEM_SPOOL_H
#define PROFPYTHON_SYSTEM_SPOOL_H

#include <stdatomic.h>

#include "profiler/system/run_pipe.h"

enum {
  SPOOL_CAPACITY_BYTES = 16 * 1024,
  SPOOL_NONE = -1,
};

struct spool {
  _Atomic uint64_t offset; /* Of `bytes` in the stream. */
  _Atomic uint64_t size;
  char bytes[SPOOL_CAPACITY_BYTES];
};

/* For the aggregator: makes a spool and sends it down the pipe. Returns its handle, or SPOOL_NONE.
 */
intptr_t spool_offer(run_pipe_t pipe);

/* Reads what follows the first `received_size` bytes of the stream. Returns its size. */
size_t spool_recover(intptr_t handle, uint64_t received_size, char *buffer, size_t capacity);

void spool_close(intptr_t handle);

/* For the process: NULL until the offer has come. Briefly holds a descriptor. */
struct spool *spool_accept(run_pipe_t pipe);

void spool_release(struct spool *spool);

#endif
