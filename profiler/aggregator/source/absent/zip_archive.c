#include "profiler/aggregator/source/zip_archive.h"

char *zip_archive_read(const char *archive, const char *member, size_t max_size, size_t *size) {
  (void)archive;
  (void)member;
  (void)max_size;
  *size = 0;
  return NULL;
}
