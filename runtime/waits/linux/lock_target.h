/* The part of wait_target.h for semaphores, condition variables and threads that are joined. */
#ifndef PROFPYTHON_WAITS_LINUX_LOCK_TARGET_H
#define PROFPYTHON_WAITS_LINUX_LOCK_TARGET_H

#include "runtime/waits/wait_target.h"

void lock_target_describe(const struct wait_call *call, const struct thread_identity *waiter,
                          struct wait_target *target);

#endif
