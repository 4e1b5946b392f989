/* The file that a code object names, which may lie inside a zip archive. */
#ifndef PROFPYTHON_AGGREGATOR_SOURCE_SOURCE_FILE_H
#define PROFPYTHON_AGGREGATOR_SOURCE_SOURCE_FILE_H

#include "profiler/files/files.h"

/* For a file inside an archive, gives the archive's status. False if there is neither. */
bool source_file_stat(const char *path, uv_stat_t *status);

/* As files_stat_regular, so false for a file inside an archive. */
bool source_file_stat_plain(const char *path, uv_stat_t *status);

/* As files_read_start. A file inside an archive is read whole, and has the archive's version. */
char *source_file_read(const char *path, struct file_start *start);

/* Whether some Python has compiled the file as it is now, judging by its __pycache__. */
enum source_cache {
  SOURCE_CACHE_NONE,
  SOURCE_CACHE_STALE,
  SOURCE_CACHE_FRESH,
};

enum source_cache source_file_find_cache(const char *path, const uv_stat_t *status);

#endif
