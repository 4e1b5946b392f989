#include "profiler/aggregator/source/zip_archive.h"

#include <minizip/unzip.h>
#include <stdbool.h>
#include <stdlib.h>

enum {
  CASE_SENSITIVE = 1
};

static char *read_current(unzFile zip, size_t max_size, size_t *size) {
  unz_file_info64 info;
  if (unzGetCurrentFileInfo64(zip, &info, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK ||
      info.uncompressed_size == 0 || info.uncompressed_size > max_size ||
      unzOpenCurrentFile(zip) != UNZ_OK) {
    return NULL;
  }
  *size = (size_t)info.uncompressed_size;
  char *data = malloc(*size);
  bool is_read = data != NULL && unzReadCurrentFile(zip, data, (unsigned)*size) == (int)*size;
  if (unzCloseCurrentFile(zip) != UNZ_OK || !is_read) { /* Closing checks the CRC. */
    free(data);
    return NULL;
  }
  return data;
}

char *zip_archive_read(const char *archive, const char *member, size_t max_size, size_t *size) {
  unzFile zip = unzOpen64(archive);
  if (zip == NULL) {
    return NULL;
  }
  bool is_there = unzLocateFile(zip, member, CASE_SENSITIVE) == UNZ_OK;
  char *data = is_there ? read_current(zip, max_size, size) : NULL;
  (void)unzClose(zip);
  return data;
}
