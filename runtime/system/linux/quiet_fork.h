/* A child that sends no SIGCHLD, and that the program's wait() does not see, as long as it does not
 * exec. It skips libc's fork handlers, so call it only while the process has one thread. */
#ifndef PROFPYTHON_SYSTEM_LINUX_QUIET_FORK_H
#define PROFPYTHON_SYSTEM_LINUX_QUIET_FORK_H

#include <sys/types.h>

/* Returns as fork() does. */
pid_t quiet_fork(void);

/* Waits for the child to end, and reaps it. */
void quiet_fork_wait(pid_t child);

_Noreturn void quiet_fork_exit(void);

#endif
