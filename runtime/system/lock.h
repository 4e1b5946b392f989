/* A lock that starts as zeroed memory, and knows whether the caller holds it. */
#ifndef PROFPYTHON_SYSTEM_LOCK_H
#define PROFPYTHON_SYSTEM_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>

struct lock {
  atomic_uint state;
};

bool lock_try_acquire(struct lock *lock);
void lock_acquire(struct lock *lock);
void lock_release(struct lock *lock);

/* Whether this thread holds or awaits any lock: it then must not ask for another, as it
 * may be in a signal handler or a hook that cut in. */
bool lock_is_in_use_by_caller(void);

#endif
