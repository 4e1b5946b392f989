/* Sets of signals as the kernel has them. musl's own functions drop the signal that glibc, and so
 * the command, calls SIGRTMIN. */
#ifndef PROFPYTHON_HANDOFF_ENTRY_LINUX_SIGNAL_SET_H
#define PROFPYTHON_HANDOFF_ENTRY_LINUX_SIGNAL_SET_H

#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline uint64_t signal_set_of(int number) {
  return UINT64_C(1) << (number - 1);
}

/* As sigprocmask. Returns the set that was blocked before. */
static inline uint64_t signal_set_mask(int operation, uint64_t set) {
  uint64_t before = 0;
  (void)syscall(SYS_rt_sigprocmask, operation, &set, &before, sizeof(set));
  return before;
}

/* As sigtimedwait. */
static inline long signal_set_wait(uint64_t set, siginfo_t *info, const struct timespec *limit) {
  return syscall(SYS_rt_sigtimedwait, &set, info, limit, sizeof(set));
}

#endif
