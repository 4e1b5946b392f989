#include "profiler/aggregator/system/file_rules.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <uv.h>

const char file_rules_separators[] = "\\/";

static size_t separator_count(const char *text) {
  return strspn(text, file_rules_separators);
}

bool file_rules_is_absolute(const char *path) {
  return file_rules_volume_length(path) > 0;
}

/* C: or \\server\share. */
size_t file_rules_volume_length(const char *path) {
  if (isalpha((unsigned char)path[0]) && path[1] == ':') {
    return separator_count(path + 2) > 0 ? 2 : 0;
  }
  if (separator_count(path) != 2) {
    return 0;
  }
  size_t length = 2 + strcspn(path + 2, file_rules_separators);
  length += separator_count(path + length);
  length += strcspn(path + length, file_rules_separators);
  return path[length] != '\0' ? length : 0;
}

int file_rules_translate_errno(int error) {
  switch (error) {
    case ENOENT:
      return UV_ENOENT;
    case EACCES:
      return UV_EACCES;
    case EBUSY:
      return UV_EBUSY;
    case ENOSPC:
      return UV_ENOSPC;
    case EISDIR:
      return UV_EISDIR;
    case ENAMETOOLONG:
      return UV_ENAMETOOLONG;
    default:
      return UV_EIO;
  }
}
