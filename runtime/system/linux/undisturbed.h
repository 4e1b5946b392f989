/* For work of the runtime on one of the program's threads. No handler of the program may cut into
 * it and jump out while it holds a lock, and nor may a cancellation. May run in a signal handler.
 */
#ifndef PROFPYTHON_SYSTEM_LINUX_UNDISTURBED_H
#define PROFPYTHON_SYSTEM_LINUX_UNDISTURBED_H

#include <signal.h>

#include "profiler/system/linux/kernel.h"
#include "runtime/system/linux/cancellation.h"

struct undisturbed {
  uint64_t signal_mask;
  int cancellation;
};

static inline struct undisturbed undisturbed_begin(void) {
  const uint64_t all = UINT64_MAX;
  struct undisturbed before = {0};
  (void)kernel_call(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before.signal_mask, sizeof(all));
  before.cancellation = cancellation_put_off();
  return before;
}

static inline void undisturbed_end(struct undisturbed before) {
  cancellation_restore(before.cancellation);
  (void)kernel_call(SYS_rt_sigprocmask, SIG_SETMASK, &before.signal_mask, NULL,
                    sizeof(before.signal_mask));
}

/* False on an alternate signal stack, which the program may have sized for its own handler. */
static inline bool undisturbed_has_stack_room(void) {
  stack_t stack = {0};
  return kernel_call(SYS_sigaltstack, NULL, &stack) != 0 || (stack.ss_flags & SS_ONSTACK) == 0;
}

#endif
