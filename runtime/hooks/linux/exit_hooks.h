#ifndef PROFPYTHON_HOOKS_LINUX_EXIT_HOOKS_H
#define PROFPYTHON_HOOKS_LINUX_EXIT_HOOKS_H

/* Records where and how the process exits, and sends everything. May run in a signal handler, and
 * after vfork. */
void exit_hooks_before_exit(int status);

#endif
