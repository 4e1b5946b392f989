#include "profiler/descriptors/linux/file_identity.h"

#include <fcntl.h>
#include <linux/major.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#ifndef STATX_TYPE
#include <linux/stat.h>
#endif

#include "profiler/format/hash.h"
#include "profiler/system/linux/kernel.h"

enum {
  /* AT_STATX_DONT_SYNC. On NFS a plain `fstat` first writes out the file's dirty pages. */
  USE_CACHED_STATUS = 0x4000,
};

static bool is_terminal(uint32_t major) {
  return major == TTY_MAJOR || major == TTYAUX_MAJOR ||
         (major >= UNIX98_PTY_SLAVE_MAJOR &&
          major < UNIX98_PTY_SLAVE_MAJOR + UNIX98_PTY_MAJOR_COUNT);
}

static enum file_type type_of(const struct statx *status) {
  switch (status->stx_mode & S_IFMT) {
    case S_IFIFO:
      return FILE_TYPE_PIPE;
    case S_IFSOCK:
      return FILE_TYPE_SOCKET;
    case S_IFCHR:
      return is_terminal(status->stx_rdev_major) ? FILE_TYPE_TERMINAL : FILE_TYPE_FILE;
    case 0:
      return FILE_TYPE_OTHER;
    default:
      return FILE_TYPE_FILE;
  }
}

bool file_identity_read(int descriptor, const char *path, struct file_identity *identity) {
  struct statx status = {0};
  if (kernel_call(SYS_statx, (long)descriptor, path, (long)(AT_EMPTY_PATH | USE_CACHED_STATUS),
                  (long)(STATX_TYPE | STATX_INO), &status) != 0) {
    return false;
  }
  *identity = (struct file_identity){
      .device = makedev(status.stx_dev_major, status.stx_dev_minor),
      .inode = status.stx_ino,
      .type = type_of(&status),
  };
  return true;
}

bool file_identity_equals(const struct file_identity *one, const struct file_identity *other) {
  return one->device == other->device && one->inode == other->inode;
}

enum target_kind file_identity_target_kind(const struct file_identity *identity, bool has_path) {
  if (identity->type == FILE_TYPE_PIPE) {
    return TARGET_PIPE;
  }
  if (identity->type == FILE_TYPE_TERMINAL) {
    return TARGET_TERMINAL;
  }
  return has_path ? TARGET_FILE : TARGET_UNKNOWN;
}

uint64_t file_identity_hash(const struct file_identity *identity) {
  return hash_add(hash_add(0, identity->device), identity->inode);
}

uint64_t file_aspect_key(uint64_t hash, enum file_aspect aspect) {
  return hash_add(hash, aspect) >> 1 | 1;
}

size_t file_identity_read_path(const char *link, char *path, size_t capacity) {
  static const char deleted[] = " (deleted)";
  const size_t mark_size = sizeof(deleted) - 1;
  long result = kernel_call(SYS_readlinkat, (long)AT_FDCWD, link, path, capacity);
  size_t size = result > 0 && path[0] == '/' ? (size_t)result : 0;
  bool is_deleted = size > mark_size && memcmp(path + size - mark_size, deleted, mark_size) == 0;
  return is_deleted ? size - mark_size : size;
}
