/* The runtime's one thread. It takes none of the program's signals and, where the system allows,
 * has a table of descriptors to itself: the program can neither see nor close what it opens. */
#ifndef PROFPYTHON_SYSTEM_HIDDEN_THREAD_H
#define PROFPYTHON_SYSTEM_HIDDEN_THREAD_H

#include <stdbool.h>
#include <stdint.h>

enum {
  HIDDEN_THREAD_NO_DESCRIPTOR = -1
};

/* The thread runs `prepare`, which may open descriptors, and then `run`. `inherited` is a
 * descriptor that moves to the thread's table, if the thread starts. If there is one, or the table
 * is shared, this waits for `prepare`, so that the program's next descriptor gets its usual number.
 */
bool hidden_thread_start(void (*prepare)(void *), void (*run)(void *), void *context,
                         intptr_t inherited);

/* Waits until `run` has returned and the kernel counts the thread no more. */
void hidden_thread_join(void);

/* For the thread itself, if nobody will join it. Its descriptors go with it. */
void hidden_thread_retire(void);

/* Where there is no such thread: does its `work` on the caller's, which meanwhile takes no signal
 * and cannot be cancelled. May run in a signal handler. False if the stack has no room for it. */
bool hidden_thread_stand_in(void (*work)(void *), void *context);

bool hidden_thread_exists(void);

/* False if a change of user or group might succeed in one of the two and fail in the other. */
bool hidden_thread_has_callers_rights(void);

/* These two may run in a signal handler. */
bool hidden_thread_is_caller(void);
bool hidden_thread_has_own_descriptors(void);

/* For a forked child, which has no such thread. */
void hidden_thread_forget(void);

#endif
