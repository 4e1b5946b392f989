#include "profiler/aggregator/system/process_root.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "profiler/format/hash.h"
#include "profiler/system/linux/proc_file.h"
#include "profiler/system/linux/proc_pid.h"

enum {
  MAX_ROOTS = 64
};

/* Each keeps a descriptor of its folder open. */
static struct {
  uint64_t key;
  char prefix[PROC_PID_PATH_SIZE];
} roots[MAX_ROOTS];
static size_t root_count;

/* One folder shows other files under other mounts. 0 if it cannot be seen. */
static uint64_t key_of(const char *root, const char *mounts) {
  struct stat status;
  return stat(root, &status) == 0
             ? hash_add(hash_add(proc_file_namespace(mounts), status.st_dev), status.st_ino)
             : 0;
}

const char *process_root_prefix(uint32_t pid) {
  char root[PROC_PID_PATH_SIZE];
  char mounts[PROC_PID_PATH_SIZE];
  proc_pid_path(pid, "root", root);
  proc_pid_path(pid, "ns/mnt", mounts);
  uint64_t key = key_of(root, mounts);
  if (key == 0 || key == key_of("/", "/proc/self/ns/mnt")) {
    return "";
  }
  for (size_t i = 0; i < root_count; i++) {
    if (roots[i].key == key) {
      return roots[i].prefix;
    }
  }
  int folder = root_count < MAX_ROOTS ? open(root, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
  if (folder < 0) {
    return "";
  }
  roots[root_count].key = key;
  (void)snprintf(roots[root_count].prefix, PROC_PID_PATH_SIZE, "/proc/self/fd/%d", folder);
  return roots[root_count++].prefix;
}

size_t process_root_prefix_length(const char *path) {
  for (size_t i = 0; i < root_count; i++) {
    size_t length = strlen(roots[i].prefix);
    if (strncmp(path, roots[i].prefix, length) == 0 && path[length] == '/') {
      return length;
    }
  }
  return 0;
}
