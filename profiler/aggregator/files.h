/* Blocking file operations, on top of libuv's. */
#ifndef PROFPYTHON_AGGREGATOR_FILES_H
#define PROFPYTHON_AGGREGATOR_FILES_H

#include <stdbool.h>
#include <uv.h>

/* These two are false unless it is a regular file. `status` may be NULL. */
bool files_stat_regular(const char *path, uv_stat_t *status);
bool files_fstat_regular(uv_file file, uv_stat_t *status);

/* Reads what is there, up to `capacity`. Returns 0 at the end and on failure. */
size_t files_read(uv_file file, char *buffer, size_t capacity);

/* The contents of a regular file, which the caller frees. NULL for an empty or larger file, and for
 * anything else, such as a FIFO or a device, on which it never waits. */
char *files_read_whole(const char *path, size_t max_size_bytes, size_t *size);

/* Returns 0 or a libuv error. */
int files_write_whole(uv_file file, const char *data, size_t size);

#endif
