#include "runtime/sources/linux/pool_key.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "profiler/format/hash.h"
#include "profiler/system/linux/kernel.h"
#include "runtime/python/value_path.h"
#include "runtime/python/value_reader.h"

static uint64_t key_of(uint64_t owner, uint64_t thing) {
  return hash_add(hash_add(0, owner), thing) >> 1 | 1;
}

struct pool_key pool_key_read(struct object_reader *reader, const struct known_pool *pool,
                              struct raw_frame frame) {
  struct value_origin origin = {.frame = frame};
  uintptr_t pipe = value_path_follow(reader, origin, pool->pipe);
  struct stat status;
  if (pipe != 0 && kernel_call(SYS_newfstatat, value_reader_number(reader, pipe), "", &status,
                               AT_EMPTY_PATH) == 0) {
    return (struct pool_key){key_of(status.st_dev, status.st_ino), true};
  }
  uintptr_t queue = value_path_follow(reader, origin, pool->queue);
  return (struct pool_key){queue != 0 ? key_of(thread_identity_process_id(), queue) : 0, false};
}
