#include "runtime/system/linux/quiet_fork.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#include "profiler/system/linux/kernel.h"

enum {
  STACK_GAP_BYTES = 4096, /* More than the frames of run_in_shared_memory and clone take. */
  STACK_ALIGNMENT = 16,
};

pid_t quiet_fork(void) {
  /* With every argument zero, their order, which differs by architecture, does not matter. */
  pid_t child = (pid_t)kernel_call(SYS_clone, 0L, 0L, 0L, 0L, 0L);
  /* Emulators know only the usual kind. */
  return child < 0 && errno != EAGAIN ? fork() : child;
}

/* As after vfork, the child uses the rest of the caller's stack. Inlined, this could have
 * a frame that reaches past the gap. */
__attribute__((noinline)) static pid_t run_in_shared_memory(int (*run)(void *), void *context) {
  uint64_t all = UINT64_MAX;
  uint64_t before = 0;
  uintptr_t stack = (uintptr_t)__builtin_frame_address(0) - STACK_GAP_BYTES;
  stack -= stack % STACK_ALIGNMENT;
  (void)kernel_call(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof(all));
  pid_t child = clone(run, (void *)stack, CLONE_VM | CLONE_VFORK, context);
  (void)kernel_call(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof(before));
  return child;
}

pid_t quiet_fork_run(int (*run)(void *), void *context, bool may_share) {
  pid_t child = may_share ? run_in_shared_memory(run, context) : -1;
  if (child < 0 && (child = quiet_fork()) == 0) {
    (void)run(context);
  }
  return child;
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
