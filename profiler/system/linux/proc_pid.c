#include "profiler/system/linux/proc_pid.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "profiler/system/linux/kernel.h"
#include "profiler/system/linux/proc_file.h"

enum {
  STATUS_SIZE = 4096,
  DESCRIPTOR_INFO_SIZE = 512,
  PIDFD_OF_THREAD = O_EXCL, /* PIDFD_THREAD, since Linux 6.9. */
};

/* The process that found /proc to be its own. A fork may be in a new namespace, and looks again. */
static _Atomic uint32_t native_pid;

/* A process's pid in each namespace, from that of /proc inwards. Empty if it cannot be read. */
static const char *read_pids(const char *path, char text[STATUS_SIZE]) {
  proc_file_read(path, text, STATUS_SIZE);
  const char *pids = proc_status_field(text, "NStgid");
  pids = pids != NULL ? pids : proc_status_field(text, "Tgid");
  return pids != NULL ? pids : "";
}

bool proc_pid_is_foreign(void) {
  uint32_t pid = (uint32_t)kernel_call(SYS_getpid);
  if (native_pid != pid) {
    char text[STATUS_SIZE];
    char *rest;
    bool is_native =
        strtoul(read_pids("/proc/self/status", text), &rest, 10) == pid && *rest == '\n';
    native_pid = is_native ? pid : 0;
  }
  return native_pid != pid;
}

/* The kernel describes a descriptor of a process in the numbers of the /proc that is asked. */
static uint32_t translate(uint32_t pid, long flags) {
  int descriptor = (int)kernel_call(SYS_pidfd_open, (long)pid, flags);
  if (descriptor < 0) {
    return 0;
  }
  char path[PROC_PID_PATH_SIZE];
  char text[DESCRIPTOR_INFO_SIZE];
  (void)snprintf(path, sizeof(path), "/proc/thread-self/fdinfo/%d", descriptor);
  proc_file_read(path, text, sizeof(text));
  close(descriptor);
  const char *field = proc_status_field(text, "Pid");
  long proc_pid = field != NULL ? strtol(field, NULL, 10) : 0;
  return proc_pid > 0 ? (uint32_t)proc_pid : 0;
}

uint32_t proc_pid_of(uint32_t pid) {
  return proc_pid_is_foreign() ? translate(pid, 0) : pid;
}

uint32_t proc_pid_of_thread(uint32_t native_id) {
  if (!proc_pid_is_foreign()) {
    return native_id;
  }
  bool is_main = native_id == (uint32_t)kernel_call(SYS_getpid);
  return translate(native_id, is_main ? 0 : PIDFD_OF_THREAD);
}

uint32_t proc_pid_to_own(uint32_t proc_pid) {
  if (!proc_pid_is_foreign()) {
    return proc_pid;
  }
  char path[PROC_PID_PATH_SIZE];
  char text[STATUS_SIZE];
  char *rest;
  (void)snprintf(path, sizeof(path), "/proc/%u/status", proc_pid);
  (void)strtoul(read_pids(path, text), &rest, 10);
  while (*rest == '\t') {
    uint32_t pid = (uint32_t)strtoul(rest + 1, &rest, 10);
    if (translate(pid, 0) == proc_pid) {
      return pid;
    }
  }
  return 0;
}

void proc_pid_path(uint32_t pid, const char *name, char path[PROC_PID_PATH_SIZE]) {
  (void)snprintf(path, PROC_PID_PATH_SIZE, "/proc/%u/%s", proc_pid_of(pid), name);
}
