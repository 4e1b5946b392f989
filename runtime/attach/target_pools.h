/* The tasks of pools, from outside. Each stack that a poll reads is a glance at a worker, so a task
 * that is shorter than an interval may pass unseen. */
#ifndef PROFPYTHON_ATTACH_TARGET_POOLS_H
#define PROFPYTHON_ATTACH_TARGET_POOLS_H

#include "runtime/sink/sink.h"

void target_pools_start(struct sink *sink, const struct record_hello *hello);

/* For a stack that has just been read whole, before the sink gets it. It uses the stack's window.
 */
void target_pools_glance(struct sampled_thread *thread, struct raw_stack *stack);

/* No more glances follow. With `has_finished`, the task that was last seen has ended too. */
void target_pools_end(struct sampled_thread *thread, bool has_finished);

#endif
