/* Reads another thread's stack, and knows whether to believe the result: a stack that changes while
 * it is read can pair a caller with another chain's callee. For the hidden thread only. */
#ifndef PROFPYTHON_SOURCES_REMOTE_WALK_H
#define PROFPYTHON_SOURCES_REMOTE_WALK_H

#include "runtime/python/raw_stack.h"
#include "runtime/threads/thread_table.h"

/* False unless the thread's CPU clock still shows `cpu_ns` afterwards. */
bool remote_walk_still(struct sampled_thread *thread, uint64_t cpu_ns, struct raw_stack *stack);

/* For a thread that may be on a core. The stack is marked as torn if no reading could be trusted.
 * The surest way is to take the thread's core, but a brief burst of work would be over by then, so
 * with `is_hurried` that comes last. False if the stack is no sample of the thread's work. */
bool remote_walk_running(struct sampled_thread *thread, bool is_hurried, struct raw_stack *stack);

#endif
