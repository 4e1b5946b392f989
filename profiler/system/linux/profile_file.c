#include "profiler/system/profile_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static int write_whole(int descriptor, const char *data, size_t size) {
  /* Writing past the limit on a file's size raises SIGXFSZ, which would end the program before it
   * starts. */
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size) {
    return -EFBIG;
  }
  ssize_t written = write(descriptor, data, size);
  if (written < 0) {
    return -errno;
  }
  return (size_t)written == size ? 0 : -ENOSPC;
}

/* Names `name` in the folder that holds `path`. */
static bool sibling_path(const char *path, const char *name, char sibling[PATH_MAX]) {
  int folder_length = (int)(strrchr(path, '/') - path);
  return snprintf(sibling, PATH_MAX, "%.*s/%s", folder_length, path, name) < PATH_MAX;
}

static int make_default_folder(const char *path) {
  static const char ending[] = "/" PROFILE_DEFAULT_FOLDER "/";
  static const char ignore_all[] = "*\n";
  char sibling[PATH_MAX];
  if (!sibling_path(path, "", sibling) || strlen(sibling) < strlen(ending) ||
      strcmp(sibling + strlen(sibling) - strlen(ending), ending) != 0) {
    return 0;
  }
  if (mkdir(sibling, 0777) != 0 && errno != EEXIST) {
    return -errno;
  }
  if (sibling_path(path, ".gitignore", sibling)) {
    int descriptor = open(sibling, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0) {
      (void)write_whole(descriptor, ignore_all, strlen(ignore_all));
      close(descriptor);
    }
  }
  return 0;
}

static int replace_file(const char *path, const char *header, size_t header_size) {
  char draft[PATH_MAX];
  if (!sibling_path(path, ".profpython-XXXXXX", draft)) {
    return -ENAMETOOLONG;
  }
  int descriptor = mkostemp(draft, O_APPEND | O_CLOEXEC);
  if (descriptor < 0) {
    return -errno;
  }
  int error = write_whole(descriptor, header, header_size);
  if (error == 0 && rename(draft, path) != 0) {
    error = -errno;
  }
  if (error != 0) {
    unlink(draft);
    close(descriptor);
    return error;
  }
  return descriptor;
}

/* A device, such as /dev/null, is written to and never replaced. */
static int open_device(const char *path, const char *header, size_t header_size) {
  int descriptor = open(path, O_RDWR | O_NOCTTY | O_CLOEXEC);
  if (descriptor < 0) {
    return -errno;
  }
  int error = isatty(descriptor) ? -ESPIPE : write_whole(descriptor, header, header_size);
  if (error != 0) {
    close(descriptor);
    return error;
  }
  return descriptor;
}

int profile_file_create(const char *path, const char *header, size_t header_size) {
  struct stat existing;
  if (stat(path, &existing) != 0) {
    int error = make_default_folder(path);
    return error != 0 ? error : replace_file(path, header, header_size);
  }
  if (S_ISCHR(existing.st_mode)) {
    return open_device(path, header, header_size);
  }
  if (!S_ISREG(existing.st_mode)) {
    return S_ISDIR(existing.st_mode) ? -EISDIR : -ESPIPE;
  }
  /* A rename would replace even a read-only file, and would replace a symbolic link instead of its
   * target. */
  char target[PATH_MAX];
  if (access(path, W_OK) != 0 || realpath(path, target) == NULL) {
    return -errno;
  }
  return replace_file(target, header, header_size);
}
