#include "profiler/aggregator/system/process_root.h"

const char *process_root_prefix(uint32_t pid, uint32_t parent_pid) {
  (void)pid, (void)parent_pid;
  return "";
}

size_t process_root_prefix_length(const char *path) {
  (void)path;
  return 0;
}

const char *process_root_resolve(const char *path) {
  return path;
}
