#include "runtime/sources/linux/pool_key.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "profiler/format/hash.h"
#include "profiler/system/linux/kernel.h"
#include "profiler/system/linux/proc_pid.h"
#include "runtime/python/value_path.h"
#include "runtime/python/value_reader.h"

static uint64_t key_of(uint64_t owner, uint64_t thing) {
  return hash_add(hash_add(0, owner), thing) >> 1 | 1;
}

static bool stat_descriptor(uint32_t pid, uint32_t descriptor, struct stat *status) {
  if (pid == 0) {
    return kernel_call(SYS_newfstatat, descriptor, "", status, AT_EMPTY_PATH) == 0;
  }
  char path[PROC_PID_PATH_SIZE];
  (void)snprintf(path, sizeof(path), "/proc/%u/fd/%u", proc_pid_of(pid), descriptor);
  return stat(path, status) == 0;
}

struct pool_key pool_key_read(struct object_reader *reader, const struct known_pool *pool,
                              struct raw_frame frame, uint32_t pid) {
  struct value_origin origin = {.frame = frame};
  uintptr_t pipe = value_path_follow(reader, origin, pool->pipe);
  struct stat status;
  if (pipe != 0 && stat_descriptor(pid, value_reader_number(reader, pipe), &status)) {
    return (struct pool_key){key_of(status.st_dev, status.st_ino), true};
  }
  uintptr_t queue = value_path_follow(reader, origin, pool->queue);
  return (struct pool_key){
      queue != 0 ? key_of(pid != 0 ? pid : thread_identity_process_id(), queue) : 0, false};
}
