/* Blocking file operations, on top of libuv's. */
#ifndef PROFPYTHON_FILES_FILES_H
#define PROFPYTHON_FILES_FILES_H

#include <stdbool.h>
#include <uv.h>

/* These two are false unless it is a regular file. `status` may be NULL. */
bool files_stat_regular(const char *path, uv_stat_t *status);
bool files_fstat_regular(uv_file file, uv_stat_t *status);

/* Reads what is there, up to `capacity`. Returns 0 at the end and on failure. */
size_t files_read(uv_file file, char *buffer, size_t capacity);

uint64_t files_unix_us(uv_timespec_t time);

/* A number that changes when the file does. */
uint64_t files_version(const uv_stat_t *status);

struct file_start {
  size_t wanted_size; /* These two are the caller's. */
  size_t max_file_size;
  size_t size;
  bool is_whole;
  uint64_t version; /* From files_version. */
};

/* The first bytes of a regular file, for the caller to free. NULL if it is empty, too large or
 * unreadable. Never waits. */
char *files_read_start(const char *path, struct file_start *start);

/* Returns 0 or a libuv error. */
int files_write_whole(uv_file file, const char *data, size_t size);

bool files_truncate(uv_file file, uint64_t size);

#endif
