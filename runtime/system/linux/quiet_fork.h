/* A child that sends no SIGCHLD, and that the program's wait() does not see, as long as it does not
 * exec. It skips libc's fork handlers, so call it only while the process has one thread. */
#ifndef PROFPYTHON_SYSTEM_LINUX_QUIET_FORK_H
#define PROFPYTHON_SYSTEM_LINUX_QUIET_FORK_H

#include <sys/types.h>

/* Returns as fork() does. */
pid_t quiet_fork(void);

/* Returns once `run` has ended its child with quiet_fork_exit, with the pid to wait for, or -1.
 * That child may share the caller's memory, and so must leave it as it is. Its signals are blocked.
 */
pid_t quiet_fork_briefly(int (*run)(void *), void *context);

/* Waits for the child to end, and reaps it. */
void quiet_fork_wait(pid_t child);

_Noreturn void quiet_fork_exit(void);

#endif
