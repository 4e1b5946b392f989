#include "runtime/system/linux/quiet_fork.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "profiler/system/linux/kernel.h"

pid_t quiet_fork(void) {
  /* With every argument zero, their order, which differs by architecture, does not matter. */
  pid_t child = (pid_t)kernel_call(SYS_clone, 0L, 0L, 0L, 0L, 0L);
  /* Emulators know only the usual kind. */
  return child < 0 && errno != EAGAIN ? fork() : child;
}

void quiet_fork_wait(pid_t child) {
  while (waitpid(child, NULL, __WALL) < 0 && errno == EINTR) {
  }
}

_Noreturn void quiet_fork_exit(void) {
  for (;;) {
    kernel_call(SYS_exit_group, 0);
  }
}
