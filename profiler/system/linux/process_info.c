#include "profiler/system/process_info.h"

#include <stdlib.h>
#include <string.h>

#include "profiler/system/linux/kernel.h"
#include "profiler/system/linux/proc_file.h"
#include "profiler/system/linux/proc_pid.h"

enum {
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

static bool read_stat(const char *path, uint32_t pid, struct process_info *info) {
  char text[STAT_SIZE];
  if (proc_file_read(path, text, sizeof(text)) == 0) {
    return false;
  }
  const char *birth = proc_stat_field(text, PROC_STAT_START_TIME);
  if (birth == NULL) {
    return false;
  }
  *info = (struct process_info){
      .pid = pid,
      .parent_pid =
          proc_pid_to_own((uint32_t)strtoul(proc_stat_field(text, PROC_STAT_PARENT), NULL, 10)),
      .birth = strtoull(birth, NULL, 10),
      .children_cpu = strtoull(proc_stat_field(text, PROC_STAT_CHILDREN_USER_TIME), NULL, 10) +
                      strtoull(proc_stat_field(text, PROC_STAT_CHILDREN_SYSTEM_TIME), NULL, 10),
      .state = state_from_letter(*proc_stat_field(text, PROC_STAT_STATE)),
      .is_fork = (strtoul(proc_stat_field(text, PROC_STAT_FLAGS), NULL, 10) & FLAG_FORKED) != 0,
  };
  return true;
}

bool process_info_read(uint32_t pid, struct process_info *info) {
  if (pid == PROCESS_INFO_SELF) {
    return read_stat("/proc/self/stat", (uint32_t)kernel_call(SYS_getpid), info);
  }
  char path[PROC_PID_PATH_SIZE];
  proc_pid_path(pid, "stat", path);
  return read_stat(path, pid, info);
}

bool process_info_read_user(uint32_t pid, uint32_t *user) {
  char path[PROC_PID_PATH_SIZE];
  char text[STAT_SIZE];
  proc_pid_path(pid, "status", path);
  proc_file_read(path, text, sizeof(text));
  const char *state = proc_status_field(text, "State");
  const char *users = proc_status_field(text, "Uid");
  if (state == NULL || users == NULL || state_from_letter(state[1]) == PROCESS_STATE_DEAD) {
    return false;
  }
  char *effective;
  (void)strtoul(users, &effective, 10);
  *user = (uint32_t)strtoul(effective, NULL, 10);
  return true;
}
