/* libuv's synchronous file calls, without their requests. A failure is a negative libuv code. */
#ifndef PROFPYTHON_REPORT_COMMAND_FILES_H
#define PROFPYTHON_REPORT_COMMAND_FILES_H

#include <uv.h>

#include "profiler/report/buffer.h"

enum {
  FILES_STANDARD_OUTPUT = 1
};

int files_open(const char *path, int flags, int mode);
int files_close(int descriptor);
int files_status(const char *path, uv_stat_t *status);
int files_descriptor_status(int descriptor, uv_stat_t *status);
int files_write_all(int descriptor, struct record_bytes bytes);

bool files_is_regular(const uv_stat_t *status);
bool files_is_folder(const uv_stat_t *status);
bool files_are_same(const uv_stat_t *a, const uv_stat_t *b);

#endif
