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

void wait_target_describe_retries(const struct failed_try *failed, enum wait_outcome outcome,
                                  struct wait_target *target) {
  (void)failed;
  *target = (struct wait_target){.outcome = outcome};
}

size_t wait_target_list_objects(const struct wait_call *call, const struct thread_identity *waiter,
                                struct wait_object *objects, size_t capacity) {
  (void)call;
  (void)waiter;
  (void)objects;
  (void)capacity;
  return 0;
}
