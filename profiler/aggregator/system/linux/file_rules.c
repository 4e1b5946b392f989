#include "profiler/aggregator/system/file_rules.h"

#include <uv.h>

const char file_rules_separators[] = "/";

bool file_rules_is_absolute(const char *path) {
  return path[0] == '/';
}

size_t file_rules_volume_length(const char *path) {
  (void)path;
  return 0;
}

int file_rules_translate_errno(int error) {
  return uv_translate_sys_error(error);
}
