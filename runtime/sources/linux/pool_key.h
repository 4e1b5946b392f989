/* Names a pool alike in its workers and in the process that owns it. May run in a signal handler.
 */
#ifndef PROFPYTHON_SOURCES_LINUX_POOL_KEY_H
#define PROFPYTHON_SOURCES_LINUX_POOL_KEY_H

#include "runtime/pools/pool_reader.h"

struct pool_key {
  uint64_t key; /* As in a `worker` record. */
  bool has_pipe;
};

/* `pid` is 0 for a frame of the calling thread, and otherwise that of the process being watched. */
struct pool_key pool_key_read(struct object_reader *reader, const struct known_pool *pool,
                              struct raw_frame frame, uint32_t pid);

#endif
