/* Says what a running thread is doing, by the rules in docs/time.md. */
#ifndef PROFPYTHON_PYTHON_ACTIVITY_READER_H
#define PROFPYTHON_PYTHON_ACTIVITY_READER_H

#include "runtime/python/raw_stack.h"
#include "runtime/python/thread_state.h"
#include "runtime/system/interruption.h"

/* Call once, with the GIL. */
void activity_reader_start(void);

/* `stack` must just have been walked with `hint`. `interruption` is zeroed if the thread was
 * sampled by another thread. In compiled Python, this moves the innermost frame to its loop. Needs
 * no GIL, and may run in a signal handler. */
enum activity activity_reader_classify(struct raw_stack *stack,
                                       const struct thread_state_hint *hint,
                                       const struct interruption *interruption);

/* For the stack of a thread that waits, or has just waited, on `object`, which may be 0. Sets the
 * stack's activity, and the label that a wait has. */
void activity_reader_classify_wait(struct raw_stack *stack, const struct thread_state_hint *hint,
                                   uintptr_t object);

#endif
