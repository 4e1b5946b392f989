/* Shared memory that holds a copy of what a process has yet to send. If the process is killed, or a
 * report is wanted now, the aggregator reads the rest of its stream there. So a busy process need
 * not wake its sampler thread for each sample, which would cost more than the sample does. */
#ifndef PROFPYTHON_SYSTEM_SPOOL_H
#define PROFPYTHON_SYSTEM_SPOOL_H

#include <stdatomic.h>

#include "profiler/system/run_pipe.h"

enum {
  SPOOL_CAPACITY_BYTES = 16 * 1024
};

/* While `offset` stays the same, `size` only grows, and the bytes below it do not change. */
struct spool {
  _Atomic uint64_t offset; /* The position of `bytes` in the stream. */
  _Atomic uint64_t size;
  char bytes[SPOOL_CAPACITY_BYTES];
  atomic_bool wants_send; /* The aggregator has slowed its reading, until the pipe wakes it. */
  _Atomic uint64_t stream_size; /* With the unsent bytes, when the pipe was last full. */
  atomic_uint pause;            /* The aggregator's: the number of the run's present pause, or 0. */
  atomic_bool is_resting;       /* The process takes no samples, and must be woken after that. */
};

/* For the aggregator: makes a spool and sends it down the pipe. NULL if it cannot. The root
 * gets the slot of its console with it (see root_console.h); for others that is negative. */
struct spool *spool_offer(run_pipe_t pipe, run_pipe_t console_slot);

/* For the process: NULL until the offer has come. Briefly holds a descriptor. The caller owns
 * `console_slot`, unless that is negative. */
struct spool *spool_accept(run_pipe_t pipe, run_pipe_t *console_slot);

void spool_release(struct spool *spool);

/* Sleeps during that pause, until the monotonic clock reaches `deadline_us`. May return early. */
void spool_sleep(struct spool *spool, unsigned pause, uint64_t deadline_us);

/* Ends such a sleep, in any process. Harmless once the spool is released, and may run in a signal
 * handler. */
void spool_wake(struct spool *spool);

/* Copies all unsent bytes, which begin at `offset` in the stream, into the spool. The spool is
 * valid at every instant meanwhile. False if the bytes should be sent soon all the same: it is too
 * small, or the aggregator has asked for that. */
bool spool_write(struct spool *spool, uint64_t offset, const char *bytes, size_t size);

/* Copies what follows the first `known_size` bytes of the stream, and returns its size. That is 0
 * if the spool starts after those bytes, or moves on during the copy. Trusts nothing in the
 * spool. */
size_t spool_read(const struct spool *spool, uint64_t known_size,
                  char buffer[SPOOL_CAPACITY_BYTES]);

#endif
