/* The system call in which a thread of the target is blocked, as the call of the C library that the
 * runtime would have seen from inside. */
#ifndef PROFPYTHON_ATTACH_WAITS_LINUX_SYSTEM_CALL_H
#define PROFPYTHON_ATTACH_WAITS_LINUX_SYSTEM_CALL_H

#include "runtime/waits/wait_call.h"

/* False if the thread is in none that is known. Every futex counts as a semaphore. */
bool system_call_read(uint32_t native_id, struct wait_call *call);

/* Whether the futex of such a call is one that other processes can wake. */
bool system_call_is_shared(const struct wait_call *call);

#endif
