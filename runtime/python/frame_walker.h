/* Copies a thread's stack. Needs no GIL, survives freed memory, and may run in a signal handler.
 *
 * The result can be trusted only if the thread stood still meanwhile: it is the caller, or the
 * caller has checked. */
#ifndef PROFPYTHON_PYTHON_FRAME_WALKER_H
#define PROFPYTHON_PYTHON_FRAME_WALKER_H

#include "runtime/python/raw_stack.h"
#include "runtime/python/thread_state.h"

void frame_walker_walk(const struct thread_identity *thread, struct thread_state_hint *hint,
                       struct raw_stack *stack);

#endif
