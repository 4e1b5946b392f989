#include "runtime/attach/search/target_obstacle.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profiler/system/linux/proc_file.h"
#include "profiler/system/linux/proc_pid.h"
#include "runtime/attach/search/linux/access_rules.h"

enum {
  STATUS_SIZE = 8192,
  NUMBER_SIZE = 16,
  FLAG_KERNEL_THREAD = 0x200000, /* PF_KTHREAD */
};

static void read_file(uint32_t pid, const char *name, char text[STATUS_SIZE]) {
  char path[PROC_PID_PATH_SIZE];
  proc_pid_path(pid, name, path);
  proc_file_read(path, text, STATUS_SIZE);
}

bool target_obstacle_explain_absence(uint32_t pid, char *text, size_t size) {
  char file[STATUS_SIZE];
  read_file(pid, "status", file);
  const char *group = proc_status_field(file, "Tgid");
  uint32_t process = group != NULL ? proc_pid_to_own((uint32_t)strtoul(group, NULL, 10)) : 0;
  if (process != 0 && process != pid) {
    (void)snprintf(text, size, "%u is a thread of process %u; give that pid", pid, process);
    return true;
  }
  read_file(pid, "stat", file);
  const char *flags = proc_stat_field(file, PROC_STAT_FLAGS);
  if (flags != NULL) {
    (void)snprintf(text, size, "process %u %s; give the pid of a running Python", pid,
                   (strtoul(flags, NULL, 10) & FLAG_KERNEL_THREAD) != 0
                       ? "is a thread of the kernel"
                       : "has ended, and its parent has not yet waited for it");
  }
  return flags != NULL;
}

/* /proc gives the files of such a process to root. */
static bool is_undumpable(uint32_t pid) {
  char path[PROC_PID_PATH_SIZE];
  struct stat status;
  proc_pid_path(pid, "mem", path);
  return stat(path, &status) == 0 && status.st_uid != getuid();
}

void target_obstacle_explain_refusal(uint32_t pid, char *text, size_t size) {
  char own_status[STATUS_SIZE];
  char target_status[STATUS_SIZE];
  char scope[NUMBER_SIZE];
  proc_file_read("/proc/self/status", own_status, sizeof(own_status));
  read_file(pid, "status", target_status);
  proc_file_read("/proc/sys/kernel/yama/ptrace_scope", scope, sizeof(scope));
  struct access_facts facts = {.pid = pid,
                               .own_status = own_status,
                               .target_status = target_status,
                               .is_undumpable = is_undumpable(pid),
                               .ptrace_scope = (unsigned)strtoul(scope, NULL, 10)};
  access_rules_explain(&facts, text, size);
}
