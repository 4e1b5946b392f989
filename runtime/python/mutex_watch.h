/* Since 3.13 a Lock is a PyMutex, and since 3.14 an RLock is. Those call the C library only when a
 * thread must wait: it then "parks" on a semaphore of its own. So the C functions behind their
 * `acquire` are wrapped, to stamp them. */
#ifndef PROFPYTHON_PYTHON_MUTEX_WATCH_H
#define PROFPYTHON_PYTHON_MUTEX_WATCH_H

#include "runtime/python/lock_stamp.h"

/* Call once, with the GIL. A type that fails its check is left alone. */
void mutex_watch_start(void);

/* The rest needs no GIL, and may run in a signal handler. */

/* Whether the interpreter parks threads, which is all that it makes empty semaphores for. */
bool mutex_watch_has_parking(void);

/* Where the interpreter notes the address of what a parked thread waits for. */
static inline uintptr_t mutex_watch_parked_field(uintptr_t semaphore) {
  return semaphore - sizeof(uintptr_t);
}

/* Whether the caller is acquiring a lock whose mutex, and so whose stamp, has this address. */
bool mutex_watch_is_acquiring(uintptr_t address);

/* Whether a thread that is parked for this address waits for an item of a SimpleQueue. */
bool mutex_watch_is_queue(uintptr_t address);

/* The handle of the running thread whose end this address signals, or else 0 or nonsense. */
uintptr_t mutex_watch_joined_thread(uintptr_t address);

#endif
