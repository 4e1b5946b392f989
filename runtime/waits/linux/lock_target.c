#include "runtime/waits/linux/lock_target.h"

void lock_target_describe(const struct wait_call *call, const struct thread_identity *waiter,
                          struct wait_target *target) {
  (void)waiter;
  if (call->function == CALL_JOIN) {
    target->kind = TARGET_THREAD;
    target->other_handle = call->arguments[0];
    target->is_complete = true;
    return;
  }
  target->kind = wait_call_condition(call) != 0 ? TARGET_CONDITION : TARGET_LOCK;
  target->key = wait_target_key(thread_identity_process_id(), call->arguments[0]);
}
