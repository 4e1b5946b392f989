/* The timers' signal, as the program may use it. All may run in a signal handler, and after
 * vfork. */
#ifndef PROFPYTHON_SYSTEM_LINUX_TIMER_SIGNAL_H
#define PROFPYTHON_SYSTEM_LINUX_TIMER_SIGNAL_H

#include <signal.h>
#include <stdbool.h>

/* It is ignored by default, so one that is still pending at an exec harms nobody. */
#define TIMER_SIGNAL SIGURG

/* sigaction() for TIMER_SIGNAL, which shows the program its own setting and never ours. */
int timer_signal_set_action(const struct sigaction *action, struct sigaction *previous);

/* The calling thread is about to block the signal, or has just unblocked it. */
void timer_signal_set_blocked(bool is_blocked);

#endif
