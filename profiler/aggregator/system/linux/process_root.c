#include "profiler/aggregator/system/process_root.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profiler/aggregator/system/linux/file_rights.h"
#include "profiler/format/hash.h"
#include "profiler/system/linux/kernel.h"
#include "profiler/system/linux/proc_file.h"
#include "profiler/system/linux/proc_pid.h"

enum {
  MAX_ROOTS = 64,
  LINKS_STAY_INSIDE = 0x10, /* The kernel's RESOLVE_IN_ROOT. */
};

/* The kernel's struct open_how. */
struct opening {
  uint64_t flags;
  uint64_t mode;
  uint64_t resolve;
};

struct root {
  uint64_t key;
  int folder; /* Stays open. */
  char prefix[PROC_PID_PATH_SIZE];
  struct file_rights *rights; /* NULL for the aggregator's own user. */
};

/* The first stands for every root that cannot be seen, and has no files. */
static struct root roots[MAX_ROOTS] = {{.folder = -1, .prefix = "/proc/self/fd/none"}};
static size_t root_count = 1;
static struct file_rights others_rights[MAX_ROOTS];
static struct file_rights own_rights;

/* One folder shows other files under other mounts. 0 if it cannot be seen. */
static uint64_t key_of(const char *root, const char *mounts) {
  struct stat status;
  return stat(root, &status) == 0
             ? hash_add(hash_add(proc_file_namespace(mounts), status.st_dev), status.st_ino)
             : 0;
}

static void name_descriptor(int descriptor, char path[PROC_PID_PATH_SIZE]) {
  (void)snprintf(path, PROC_PID_PATH_SIZE, "/proc/self/fd/%d", descriptor);
}

/* NULL if the process has gone, or there is no room. */
static const char *find_prefix(uint32_t pid) {
  char root[PROC_PID_PATH_SIZE];
  char mounts[PROC_PID_PATH_SIZE];
  proc_pid_path(pid, "root", root);
  proc_pid_path(pid, "ns/mnt", mounts);
  uint64_t key = key_of(root, mounts);
  struct file_rights rights;
  if (!file_rights_of(pid, &rights) || !file_rights_of((uint32_t)getpid(), &own_rights)) {
    return NULL;
  }
  bool is_others = rights.user != own_rights.user;
  if (!is_others && key == key_of("/", "/proc/self/ns/mnt")) {
    return "";
  }
  key = hash_add(key, rights.user);
  for (size_t i = 1; i < root_count; i++) {
    if (roots[i].key == key) {
      return roots[i].prefix;
    }
  }
  int folder = root_count < MAX_ROOTS ? open(root, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
  if (folder < 0) {
    return NULL;
  }
  others_rights[root_count] = rights;
  roots[root_count] = (struct root){
      .key = key, .folder = folder, .rights = is_others ? &others_rights[root_count] : NULL};
  name_descriptor(folder, roots[root_count].prefix);
  return roots[root_count++].prefix;
}

const char *process_root_prefix(uint32_t pid, uint32_t parent_pid) {
  const char *prefix = find_prefix(pid);
  if (prefix == NULL && root_count < MAX_ROOTS) {
    prefix = find_prefix(parent_pid);
  }
  return prefix != NULL ? prefix : roots[0].prefix;
}

static const struct root *root_of(const char *path) {
  for (size_t i = 0; i < root_count; i++) {
    size_t length = strlen(roots[i].prefix);
    if (strncmp(path, roots[i].prefix, length) == 0 && path[length] == '/') {
      return &roots[i];
    }
  }
  return NULL;
}

size_t process_root_prefix_length(const char *path) {
  const struct root *root = root_of(path);
  return root != NULL ? strlen(root->prefix) : 0;
}

/* Before Linux 5.6 the kernel cannot keep a link inside a root, so none is followed. */
static int open_without_links(int root, const char *path) {
  int file = fcntl(root, F_DUPFD_CLOEXEC, 0);
  for (path += strspn(path, "/"); file >= 0 && *path != '\0'; path += strspn(path, "/")) {
    char name[NAME_MAX + 1];
    int length = (int)strcspn(path, "/");
    int folder = file;
    bool is_plain =
        snprintf(name, sizeof(name), "%.*s", length, path) <= NAME_MAX && strcmp(name, "..") != 0;
    file = is_plain ? openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC) : -1;
    close(folder);
    path += length;
  }
  return file;
}

static int open_inside(int root, const char *path) {
  struct opening opening = {.flags = O_PATH | O_CLOEXEC, .resolve = LINKS_STAY_INSIDE};
  int file = (int)kernel_call(SYS_openat2, root, path, &opening, sizeof(opening));
  return file < 0 && errno != ENOENT ? open_without_links(root, path) : file;
}

static int open_as_its_user(const struct root *root, const char *path) {
  if (root->rights == NULL) {
    return open_inside(root->folder, path);
  }
  file_rights_take(root->rights);
  int file = open_inside(root->folder, path);
  file_rights_take(&own_rights);
  if (file >= 0 && !file_rights_allow_reading(root->rights, file)) {
    close(file);
    return -1;
  }
  return file;
}

const char *process_root_resolve(const char *path) {
  static char resolved[PROC_PID_PATH_SIZE];
  static int file = -1;
  const struct root *root = root_of(path);
  if (root == NULL) {
    return path;
  }
  if (file >= 0) {
    close(file);
  }
  file = root->folder < 0 ? -1 : open_as_its_user(root, path + strlen(root->prefix));
  name_descriptor(file, resolved);
  return resolved;
}
