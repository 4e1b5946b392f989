/* Reads another thread's stack, and knows whether to believe the result: a stack that changes while
 * it is read can pair a caller with another chain's callee. For the hidden thread only. */
#ifndef PROFPYTHON_SAMPLING_REMOTE_WALK_H
#define PROFPYTHON_SAMPLING_REMOTE_WALK_H

#include "runtime/python/raw_stack.h"
#include "runtime/sampling/thread_table.h"

/* False unless the thread's CPU clock still shows `cpu_ns` afterwards. */
bool remote_walk_still(struct sampled_thread *thread, uint64_t cpu_ns, struct raw_stack *stack);

/* For a thread that may be on a core. The stack is marked as torn if no reading could be trusted.
 */
void remote_walk_running(struct sampled_thread *thread, struct raw_stack *stack);

#endif
