#include "profiler/files/files.h"

#include <stdlib.h>

#include "profiler/format/hash.h"
#include "profiler/system/clock.h"

static bool finish_stat(uv_fs_t *request, int result, uv_stat_t *status) {
  bool is_regular = result == 0 && (request->statbuf.st_mode & S_IFMT) == S_IFREG;
  if (is_regular && status != NULL) {
    *status = request->statbuf;
  }
  uv_fs_req_cleanup(request);
  return is_regular;
}

bool files_stat_regular(const char *path, uv_stat_t *status) {
  uv_fs_t request;
  return finish_stat(&request, uv_fs_stat(NULL, &request, path, NULL), status);
}

bool files_fstat_regular(uv_file file, uv_stat_t *status) {
  uv_fs_t request;
  return finish_stat(&request, uv_fs_fstat(NULL, &request, file, NULL), status);
}

size_t files_read(uv_file file, char *buffer, size_t capacity) {
  uv_fs_t request;
  uv_buf_t room = uv_buf_init(buffer, (unsigned)capacity);
  int result = uv_fs_read(NULL, &request, file, &room, 1, -1, NULL);
  uv_fs_req_cleanup(&request);
  return result > 0 ? (size_t)result : 0;
}

uint64_t files_unix_us(uv_timespec_t time) {
  return (uint64_t)time.tv_sec * US_PER_S + (uint64_t)time.tv_nsec / NS_PER_US;
}

/* Not by the time of its last change, which a new hard link moves too. */
uint64_t files_version(const uv_stat_t *status) {
  const uint64_t stamps[] = {status->st_ino, status->st_size, files_unix_us(status->st_mtim)};
  return hash_bytes(0, stamps, sizeof(stamps));
}

static char *read_open_file(uv_file file, struct file_start *start) {
  uv_stat_t status;
  if (!files_fstat_regular(file, &status) || status.st_size == 0 ||
      status.st_size > start->max_file_size) {
    return NULL;
  }
  start->version = files_version(&status);
  start->is_whole = status.st_size <= start->wanted_size;
  size_t wanted_size = start->is_whole ? status.st_size : start->wanted_size;
  char *data = malloc(wanted_size);
  if (data == NULL) {
    return NULL;
  }
  size_t received = 0;
  start->size = 0;
  do {
    received = files_read(file, data + start->size, wanted_size - start->size);
    start->size += received;
  } while (received > 0 && start->size < wanted_size);
  return data;
}

char *files_read_start(const char *path, struct file_start *start) {
  /* Merely opening a device can have effects. */
  if (!files_stat_regular(path, NULL)) {
    return NULL;
  }
  uv_fs_t request;
  int flags = UV_FS_O_RDONLY | UV_FS_O_NONBLOCK | UV_FS_O_NOCTTY;
  uv_file file = uv_fs_open(NULL, &request, path, flags, 0, NULL);
  uv_fs_req_cleanup(&request);
  if (file < 0) {
    return NULL;
  }
  char *data = read_open_file(file, start);
  (void)uv_fs_close(NULL, &request, file, NULL);
  uv_fs_req_cleanup(&request);
  return data;
}

int files_write_whole(uv_file file, const char *data, size_t size) {
  while (size > 0) {
    uv_fs_t request;
    uv_buf_t bytes = uv_buf_init((char *)data, (unsigned)size);
    int result = uv_fs_write(NULL, &request, file, &bytes, 1, -1, NULL);
    uv_fs_req_cleanup(&request);
    if (result <= 0) {
      return result < 0 ? result : UV_EIO;
    }
    data += result;
    size -= (size_t)result;
  }
  return 0;
}

bool files_truncate(uv_file file, uint64_t size) {
  uv_fs_t request;
  int result = uv_fs_ftruncate(NULL, &request, file, (int64_t)size, NULL);
  uv_fs_req_cleanup(&request);
  return result == 0;
}
