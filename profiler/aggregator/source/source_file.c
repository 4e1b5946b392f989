#include "profiler/aggregator/source/source_file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "profiler/aggregator/source/source_path.h"
#include "profiler/aggregator/source/zip_archive.h"
#include "profiler/aggregator/system/file_rules.h"
#include "profiler/aggregator/system/process_root.h"
#include "profiler/model/bytes.h"

enum {
  /* PEP 552: a magic number, flags, and the source's time and size, each in four bytes. */
  CACHE_HEADER_BYTES = 16,
  CACHE_FLAGS_OFFSET = 4,
  CACHE_TIME_OFFSET = 8,
  CACHE_SIZE_OFFSET = 12,
};

bool source_file_stat_plain(const char *path, uv_stat_t *status) {
  return files_stat_regular(process_root_resolve(path), status);
}

/* Puts the archive's path in `archive`, followed by a zero byte and the member's name. Returns that
 * name, or NULL if no folder of the path is a file. */
static const char *find_archive(const char *path, char archive[SOURCE_PATH_SIZE],
                                uv_stat_t *status) {
  if (snprintf(archive, SOURCE_PATH_SIZE, "%s", path) >= SOURCE_PATH_SIZE) {
    return NULL;
  }
  for (size_t end = strlen(archive); end-- > 1;) {
    if (strchr(file_rules_separators, archive[end]) != NULL) {
      archive[end] = '\0';
      if (source_file_stat_plain(archive, status)) {
        return archive + end + 1;
      }
      archive[end] = '/';
    }
  }
  return NULL;
}

bool source_file_stat(const char *path, uv_stat_t *status) {
  char archive[SOURCE_PATH_SIZE];
  return source_file_stat_plain(path, status) || find_archive(path, archive, status) != NULL;
}

char *source_file_read(const char *path, struct file_start *start) {
  char *data = files_read_start(process_root_resolve(path), start);
  char archive[SOURCE_PATH_SIZE];
  uv_stat_t status;
  const char *member = data == NULL ? find_archive(path, archive, &status) : NULL;
  if (member == NULL) {
    return data;
  }
  start->is_whole = true;
  start->version = files_version(&status);
  return zip_archive_read(process_root_resolve(archive), member, start->max_file_size,
                          &start->size);
}

static uint32_t read_little_endian(const char *bytes) {
  uint32_t number = 0;
  for (size_t i = sizeof(number); i-- > 0;) {
    number = number << CHAR_BIT | (uint8_t)bytes[i];
  }
  return number;
}

/* The header has only whole seconds, so the cache's own time must be the later one too. */
static bool is_fresh(const char *cache_path, const uv_stat_t *source) {
  uv_stat_t cache;
  struct file_start start = {.wanted_size = CACHE_HEADER_BYTES, .max_file_size = SIZE_MAX};
  char *header = files_read_start(cache_path, &start);
  bool has_header = header != NULL && start.size == CACHE_HEADER_BYTES;
  bool has_stamp = has_header && read_little_endian(header + CACHE_FLAGS_OFFSET) == 0;
  bool fits =
      has_header &&
      (!has_stamp ||
       (read_little_endian(header + CACHE_TIME_OFFSET) == (uint32_t)source->st_mtim.tv_sec &&
        read_little_endian(header + CACHE_SIZE_OFFSET) == (uint32_t)source->st_size));
  free(header);
  return fits && files_stat_regular(cache_path, &cache) &&
         files_unix_us(cache.st_mtim) >= files_unix_us(source->st_mtim);
}

enum source_cache source_file_find_cache(const char *path, const uv_stat_t *status) {
  struct record_bytes name = bytes_last_part(record_text(path), file_rules_separators);
  char folder[SOURCE_PATH_SIZE];
  char cache_path[2 * SOURCE_PATH_SIZE];
  (void)snprintf(folder, sizeof(folder), "%.*s__pycache__", (int)(name.data - path), path);
  enum source_cache cache = SOURCE_CACHE_NONE;
  uv_fs_t request;
  uv_dirent_t entry;
  bool is_open = uv_fs_scandir(NULL, &request, folder, 0, NULL) > 0 && bytes_end_with(name, ".py");
  /* To the end, since libuv leaks the last entry of a listing that stops at it. */
  while (is_open && uv_fs_scandir_next(&request, &entry) == 0) {
    if (cache != SOURCE_CACHE_FRESH &&
        strncmp(entry.name, name.data, name.size - strlen("py")) == 0) {
      (void)snprintf(cache_path, sizeof(cache_path), "%s/%s", folder, entry.name);
      cache = is_fresh(cache_path, status) ? SOURCE_CACHE_FRESH : SOURCE_CACHE_STALE;
    }
  }
  uv_fs_req_cleanup(&request);
  return cache;
}
