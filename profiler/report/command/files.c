#include "profiler/report/command/files.h"

#include <sys/stat.h>

#include "profiler/model/bytes.h"

enum {
  MOST_WRITTEN_BYTES = 1024 * 1024
};

int files_open(const char *path, int flags, int mode) {
  uv_fs_t request;
  int result = uv_fs_open(NULL, &request, path, flags, mode, NULL);
  uv_fs_req_cleanup(&request);
  return result;
}

int files_close(int descriptor) {
  uv_fs_t request;
  int result = uv_fs_close(NULL, &request, descriptor, NULL);
  uv_fs_req_cleanup(&request);
  return result;
}

int files_status(const char *path, uv_stat_t *status) {
  uv_fs_t request = {0};
  int result = uv_fs_stat(NULL, &request, path, NULL);
  *status = request.statbuf;
  uv_fs_req_cleanup(&request);
  return result;
}

int files_descriptor_status(int descriptor, uv_stat_t *status) {
  uv_fs_t request = {0};
  int result = uv_fs_fstat(NULL, &request, descriptor, NULL);
  *status = request.statbuf;
  uv_fs_req_cleanup(&request);
  return result;
}

int files_write_all(int descriptor, struct record_bytes bytes) {
  while (bytes.size > 0) {
    size_t size = bytes.size < MOST_WRITTEN_BYTES ? bytes.size : MOST_WRITTEN_BYTES;
    uv_buf_t part = uv_buf_init((char *)bytes.data, (unsigned)size);
    uv_fs_t request;
    int result = uv_fs_write(NULL, &request, descriptor, &part, 1, -1, NULL);
    uv_fs_req_cleanup(&request);
    if (result == UV_EAGAIN) { /* Another program has made a shared terminal non-blocking. */
      uv_sleep(1);
    } else if (result <= 0) {
      return result < 0 ? result : UV_EIO;
    } else {
      bytes = bytes_from(bytes, (size_t)result);
    }
  }
  return 0;
}

bool files_is_regular(const uv_stat_t *status) {
  return (status->st_mode & S_IFMT) == S_IFREG;
}

bool files_is_folder(const uv_stat_t *status) {
  return (status->st_mode & S_IFMT) == S_IFDIR;
}

bool files_are_same(const uv_stat_t *a, const uv_stat_t *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}
