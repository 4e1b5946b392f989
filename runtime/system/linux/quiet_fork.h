/* A child that sends no SIGCHLD, and that the program's wait() does not see, as long as it does not
 * exec. It skips libc's fork handlers, so call it only while the process has one thread. */
#ifndef PROFPYTHON_SYSTEM_LINUX_QUIET_FORK_H
#define PROFPYTHON_SYSTEM_LINUX_QUIET_FORK_H

#include <stdbool.h>
#include <sys/types.h>

/* Returns as fork() does. */
pid_t quiet_fork(void);

/* The child calls `run`, which ends with quiet_fork_exit. Returns its pid, or -1.
 *
 * A fork makes the parent's next write to each of its pages fault. With `may_share` the child may
 * use the caller's memory instead, with all signals blocked, while the caller stands still. */
pid_t quiet_fork_run(int (*run)(void *), void *context, bool may_share);

/* Waits for the child to end, and reaps it. */
void quiet_fork_wait(pid_t child);

_Noreturn void quiet_fork_exit(void);

#endif
