#include "profiler/aggregator/system/process_root.h"

const char *process_root_prefix(uint32_t pid) {
  (void)pid;
  return "";
}

size_t process_root_prefix_length(const char *path) {
  (void)path;
  return 0;
}
