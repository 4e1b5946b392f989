/* Records where a process crashes. A handler stands in for the default action of each such signal,
 * once, and then lets that action happen. The program is shown the default action, and may replace
 * it as faulthandler does. All may run in a signal handler, and after vfork. */
#ifndef PROFPYTHON_HOOKS_LINUX_CRASH_WATCH_H
#define PROFPYTHON_HOOKS_LINUX_CRASH_WATCH_H

#include <signal.h>

void crash_watch_start(void);

/* Turns an action or a handler that the kernel has given into what the program has set. */
void crash_watch_reveal_action(struct sigaction *action);
sighandler_t crash_watch_reveal(sighandler_t handler);

#endif
