#include "profiler/system/process_info.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "profiler/system/linux/proc_file.h"

enum {
  PATH_SIZE = 64,
  STAT_SIZE = 512,
  FLAG_FORKED = 0x40, /* PF_FORKNOEXEC */
};

static enum process_state state_from_letter(char letter) {
  switch (letter) {
    case 'R':
      return PROCESS_STATE_RUNNABLE;
    case 'T':
    case 't':
      return PROCESS_STATE_STOPPED;
    case 'Z':
    case 'X':
      return PROCESS_STATE_DEAD;
    default:
      return PROCESS_STATE_BLOCKED;
  }
}

static bool read_stat(const char *path, struct process_info *info) {
  char text[STAT_SIZE];
  if (proc_file_read(path, text, sizeof(text)) == 0) {
    return false;
  }
  const char *birth = proc_stat_field(text, PROC_STAT_START_TIME);
  if (birth == NULL) {
    return false;
  }
  *info = (struct process_info){
      .pid = (uint32_t)strtoul(text, NULL, 10),
      .parent_pid = (uint32_t)strtoul(proc_stat_field(text, PROC_STAT_PARENT), NULL, 10),
      .birth = strtoull(birth, NULL, 10),
      .children_cpu = strtoull(proc_stat_field(text, PROC_STAT_CHILDREN_USER_TIME), NULL, 10) +
                      strtoull(proc_stat_field(text, PROC_STAT_CHILDREN_SYSTEM_TIME), NULL, 10),
      .state = state_from_letter(*proc_stat_field(text, PROC_STAT_STATE)),
      .is_fork = (strtoul(proc_stat_field(text, PROC_STAT_FLAGS), NULL, 10) & FLAG_FORKED) != 0,
  };
  return true;
}

bool process_info_read(uint32_t pid, struct process_info *info) {
  char path[PATH_SIZE] = "/proc/self/stat";
  if (pid != PROCESS_INFO_SELF) {
    (void)snprintf(path, sizeof(path), "/proc/%u/stat", pid);
  }
  return read_stat(path, info);
}
