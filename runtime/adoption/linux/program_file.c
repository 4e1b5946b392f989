#include "runtime/adoption/linux/program_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "profiler/system/linux/elf_program.h"
#include "profiler/system/linux/kernel.h"

#define DEFAULT_SEARCH_PATH "/bin:/usr/bin"

enum {
  HEAD_BYTES = 256, /* The kernel reads no more of a script's first line. */
  MAX_SCRIPT_DEPTH = 4,
  FOLDER_READ_BYTES = 1024,
};

bool program_file_is_executable(const char *path) {
  struct stat status;
  return path != NULL && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
         access(path, X_OK) == 0;
}

const char *program_file_search(const char *name, char found[PATH_MAX]) {
  if (strchr(name, '/') != NULL) {
    return name;
  }
  /* A shell replaces getenv with its own, so PATH is read from `environ`. */
  const char *folders = DEFAULT_SEARCH_PATH;
  for (char **entry = environ; entry != NULL && *entry != NULL; entry++) {
    if (strncmp(*entry, "PATH=", strlen("PATH=")) == 0) {
      folders = *entry + strlen("PATH=");
      break;
    }
  }
  for (;; folders++) {
    size_t length = strcspn(folders, ":");
    if (length + 1 + strlen(name) < PATH_MAX) {
      memcpy(found, folders, length);
      found[length] = '/';
      memcpy(found + length + (length > 0), name, strlen(name) + 1);
      if (program_file_is_executable(found)) {
        return found;
      }
    }
    folders += length;
    if (*folders == '\0') {
      return NULL;
    }
  }
}

/* The loader refuses to preload into a program that gains privileges. */
static bool is_privileged(const char *path, const struct stat *status) {
  if ((status->st_mode & (S_ISUID | S_ISGID)) != 0 || getuid() != geteuid() ||
      getgid() != getegid()) {
    return true;
  }
  /* With no_new_privs a file's capabilities are not granted, and the sandbox that set it may forbid
   * getxattr. */
  return prctl(PR_GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L) != 1 &&
         getxattr(path, "security.capability", NULL, 0) > 0;
}

static bool is_same_file(const struct stat *first, const struct stat *second) {
  return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

/* A descriptor that the caller has of this file, or -1. */
static int find_open_descriptor(const struct stat *file) {
  _Alignas(struct dirent64) char entries[FOLDER_READ_BYTES];
  int folder = open("/proc/thread-self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  int found = -1;
  long size = 0;
  for (long position = 0; folder >= 0 && found < 0;) {
    if (position == size) {
      position = 0;
      size = kernel_call(SYS_getdents64, folder, entries, sizeof(entries));
    }
    if (size <= 0) {
      break;
    }
    const struct dirent64 *entry = (const struct dirent64 *)(entries + position);
    int descriptor = entry->d_name[0] != '.' ? (int)strtol(entry->d_name, NULL, 10) : folder;
    struct stat status;
    if (fstat(descriptor, &status) == 0 && is_same_file(&status, file) &&
        (fcntl(descriptor, F_GETFL) & O_PATH) == 0) {
      found = descriptor;
    }
    position += entry->d_reclen;
  }
  if (folder >= 0) {
    close(folder);
  }
  return found;
}

static bool is_plain_program(const char *path, const char *launcher, struct stat *status) {
  struct stat launchers;
  return stat(path, status) == 0 && S_ISREG(status->st_mode) &&
         !(stat(launcher, &launchers) == 0 && is_same_file(status, &launchers));
}

enum obstacle program_file_obstacle(const char *path, const char *launcher) {
  char head[HEAD_BYTES + 1];
  for (unsigned depth = 0; depth <= MAX_SCRIPT_DEPTH; depth++) {
    struct stat status;
    if (!is_plain_program(path, launcher, &status)) {
      return OBSTACLE_HIDDEN;
    }
    if (is_privileged(path, &status)) {
      return OBSTACLE_SET_ID;
    }
    /* Closing any descriptor of a file drops the process's fcntl locks on it. A process that holds
     * one has the file open, so its descriptor is borrowed. */
    int borrowed = find_open_descriptor(&status);
    int descriptor = borrowed >= 0 ? borrowed : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
      return OBSTACLE_HIDDEN;
    }
    memset(head, 0, sizeof(head));
    (void)!pread(descriptor, head, HEAD_BYTES, 0);
    bool is_script = strncmp(head, "#!", strlen("#!")) == 0;
    enum obstacle obstacle = is_script ? OBSTACLE_NONE : elf_program_obstacle(descriptor, head);
    if (borrowed < 0) {
      close(descriptor);
    }
    if (!is_script) {
      return obstacle;
    }
    char *interpreter = head + strlen("#!") + strspn(head + strlen("#!"), " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    path = interpreter;
  }
  return OBSTACLE_HIDDEN;
}
