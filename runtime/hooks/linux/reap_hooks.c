/* Only a parent learns which signal killed its child, and how much CPU time the child had used by
 * the end of its exit. */
#include <errno.h>

#include "profiler/system/linux/child_end.h"
#include "runtime/hooks/linux/blocking_hooks.h"
#include "runtime/system/linux/libc_next.h"

static void note_reaped(struct record_reaped child) {
  int error = errno;
  runtime_note_reaped(child);
  errno = error;
}

LIBC_HOOK pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage) {
  int own_status = 0;
  struct rusage own_usage;
  status = status != NULL ? status : &own_status;
  usage = usage != NULL ? usage : &own_usage;
  pid_t child;
  BLOCKING_CALL(child, CALL_WAIT4, libc_next()->wait4, pid, status, options, usage);
  if (child > 0 && (WIFEXITED(*status) || WIFSIGNALED(*status))) {
    note_reaped(child_end_describe(child, *status, usage));
  }
  return child;
}

/* The C library's own versions of these three are this same call. */
LIBC_HOOK pid_t wait3(int *status, int options, struct rusage *usage) {
  return wait4(-1, status, options, usage);
}

LIBC_HOOK pid_t waitpid(pid_t pid, int *status, int options) {
  return wait4(pid, status, options, NULL);
}

LIBC_HOOK pid_t wait(int *status) {
  return wait4(-1, status, 0, NULL);
}

/* This call does not give the CPU time. */
LIBC_HOOK int waitid(idtype_t kind, id_t id, siginfo_t *info, int options) {
  int result;
  BLOCKING_CALL(result, CALL_WAITID, libc_next()->waitid, kind, id, info, options);
  if (result == 0 && info != NULL && info->si_pid > 0 &&
      (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED)) {
    note_reaped((struct record_reaped){.pid = (uint64_t)info->si_pid,
                                       .signal = (uint64_t)info->si_status,
                                       .time_us = clock_monotonic_us()});
  }
  return result;
}
