/* Windows does not record the tasks of pools. */
#include "runtime/attach/target_pools.h"

void target_pools_start(struct sink *sink, const struct record_hello *hello) {
  (void)sink, (void)hello;
}

void target_pools_glance(struct sampled_thread *thread, struct raw_stack *stack) {
  (void)thread, (void)stack;
}

void target_pools_end(struct sampled_thread *thread, bool has_finished) {
  (void)thread, (void)has_finished;
}
