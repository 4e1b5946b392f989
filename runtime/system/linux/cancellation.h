/* Work that the runtime adds to a call of the program must not act on a pending pthread_cancel.
 * Both functions keep errno, and may run in a signal handler and after vfork. */
#ifndef PROFPYTHON_SYSTEM_LINUX_CANCELLATION_H
#define PROFPYTHON_SYSTEM_LINUX_CANCELLATION_H

#include <pthread.h>

/* Returns the state to restore. */
static inline int cancellation_put_off(void) {
  int state = PTHREAD_CANCEL_ENABLE;
  (void)pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
  return state;
}

static inline void cancellation_restore(int state) {
  (void)pthread_setcancelstate(state, &state);
}

#endif
