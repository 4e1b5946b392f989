/* Only a parent is sure to learn which signal killed its child. */
#include <errno.h>

#include "runtime/program_events.h"
#include "runtime/system/linux/libc_next.h"

static void note_signal(pid_t child, int number) {
  int error = errno;
  runtime_note_death((uint32_t)child, (uint32_t)number);
  errno = error;
}

static pid_t note_status(pid_t child, const int *status) {
  if (child > 0 && status != NULL && WIFSIGNALED(*status)) {
    note_signal(child, WTERMSIG(*status));
  }
  return child;
}

LIBC_HOOK pid_t waitpid(pid_t pid, int *status, int options) {
  return note_status(libc_next()->waitpid(pid, status, options), status);
}

LIBC_HOOK pid_t wait(int *status) {
  return waitpid(-1, status, 0);
}

LIBC_HOOK pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage) {
  return note_status(libc_next()->wait4(pid, status, options, usage), status);
}

LIBC_HOOK int waitid(idtype_t kind, id_t id, siginfo_t *info, int options) {
  int result = libc_next()->waitid(kind, id, info, options);
  if (result == 0 && info != NULL && info->si_pid > 0 &&
      (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED)) {
    note_signal(info->si_pid, info->si_status);
  }
  return result;
}
