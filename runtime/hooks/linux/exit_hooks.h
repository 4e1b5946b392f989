/* For other hooks that see a process end. Both may run in a signal handler, and after vfork. */
#ifndef PROFPYTHON_HOOKS_LINUX_EXIT_HOOKS_H
#define PROFPYTHON_HOOKS_LINUX_EXIT_HOOKS_H

#include <sys/types.h>

/* Records where the caller sends a signal to `pid`, which may be 0 for its own process. Keeps
 * errno.
 */
void exit_hooks_note_end_call(pid_t pid, int number);

/* Records where and how the process exits, and sends everything. */
void exit_hooks_before_exit(int status);

#endif
