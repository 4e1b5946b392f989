#include "profiler/aggregator/system/linux/file_rights.h"

#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>

#include "profiler/system/linux/kernel.h"
#include "profiler/system/linux/proc_file.h"
#include "profiler/system/linux/proc_pid.h"

enum {
  STATUS_BYTES = 8192,
  ID_COUNT = 4, /* Real, effective, saved, and that for files. */
};

/* Reads the numbers on a line of a `status` file. Returns their count. */
static uint32_t read_ids(const char *status, const char *name, gid_t *ids, uint32_t capacity) {
  const char *text = proc_status_field(status, name);
  uint32_t count = 0;
  while (text != NULL && count < capacity && text[strspn(text, " \t")] >= '0') {
    char *end;
    ids[count++] = (gid_t)strtoul(text, &end, 10);
    text = end;
  }
  return count;
}

bool file_rights_of(uint32_t pid, struct file_rights *rights) {
  char path[PROC_PID_PATH_SIZE];
  char status[STATUS_BYTES];
  gid_t users[ID_COUNT];
  gid_t groups[ID_COUNT];
  proc_pid_path(pid, "status", path);
  if (proc_file_read(path, status, sizeof(status)) == 0 ||
      read_ids(status, "Uid", users, ID_COUNT) < ID_COUNT ||
      read_ids(status, "Gid", groups, ID_COUNT) < ID_COUNT) {
    return false;
  }
  *rights = (struct file_rights){.user = users[ID_COUNT - 1], .group = groups[ID_COUNT - 1]};
  rights->group_count = read_ids(status, "Groups", rights->groups, FILE_RIGHTS_MAX_GROUPS);
  return true;
}

void file_rights_take(const struct file_rights *rights) {
  /* The C library's setgroups would change every thread. */
  (void)kernel_call(SYS_setgroups, rights->group_count, rights->groups);
  (void)setfsgid(rights->group);
  (void)setfsuid(rights->user);
}

bool file_rights_allow_reading(const struct file_rights *rights, int file) {
  struct stat status;
  if (fstat(file, &status) != 0) {
    return false;
  }
  bool is_in_group = status.st_gid == rights->group;
  for (uint32_t i = 0; i < rights->group_count; i++) {
    is_in_group |= status.st_gid == rights->groups[i];
  }
  return status.st_uid == rights->user || (status.st_mode & (is_in_group ? S_IRGRP : S_IROTH)) != 0;
}
