/* No call is timed on Windows, so there is none to describe. */
#include "runtime/waits/wait_target.h"

bool wait_target_is_idle(const struct wait_call *call) {
  (void)call;
  return false;
}

void wait_target_describe(const struct wait_call *call, const struct thread_identity *waiter,
                          struct wait_target *target) {
  (void)call;
  (void)waiter;
  *target = (struct wait_target){0};
}
