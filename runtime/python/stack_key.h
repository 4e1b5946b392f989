/* Tells the calling thread's stack from others, in a few nanoseconds a frame. It reads the frames
 * directly, so it is only for a thread that the interpreter has called out of, and not for a signal
 * handler. Needs no GIL, but the interpreter must not be tearing down. */
#ifndef PROFPYTHON_PYTHON_STACK_KEY_H
#define PROFPYTHON_PYTHON_STACK_KEY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/system/thread_local.h"

struct stack_key {
  uint64_t hash; /* Of addresses, so it holds only while the stack's code objects live. */
  size_t depth;
  uintptr_t thread_state; /* Or 0. */
};

struct stack_key stack_key_of_caller(void);

/* Set for a thread that may end without leaving its frames, which its destructors overwrite. */
extern THREAD_LOCAL atomic_bool stack_key_are_frames_abandoned;

/* Whether the interpreter knows the calling thread. Safe while it tears down, too. */
bool stack_key_has_thread_state(void);

#endif
