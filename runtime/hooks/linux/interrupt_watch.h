/* Notes when the interpreter is about to handle SIGINT or SIGTERM, so that reports can show the
 * stacks from before the clean-up. A wrapper stands in for the interpreter's handler, and the
 * program is shown the handler itself. All may run in a signal handler, and after vfork. */
#ifndef PROFPYTHON_HOOKS_LINUX_INTERRUPT_WATCH_H
#define PROFPYTHON_HOOKS_LINUX_INTERRUPT_WATCH_H

#include <signal.h>
#include <stdbool.h>

static inline bool interrupt_watch_covers(int number) {
  return number == SIGINT || number == SIGTERM;
}

/* Also wraps a handler that is already set. */
void interrupt_watch_start(void);

/* Does what sigaction does. */
int interrupt_watch_set_action(int number, const struct sigaction *action,
                               struct sigaction *previous);

/* The handler as the program has set it. */
sighandler_t interrupt_watch_reveal(sighandler_t handler);

#endif
