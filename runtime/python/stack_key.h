/* Hashes the calling thread's stack, in a few nanoseconds a frame. It reads the frames directly, so
 * it is only for C code that the interpreter has called, and not for a signal handler. Needs no
 * GIL, but the interpreter must not be tearing down. */
#ifndef PROFPYTHON_PYTHON_STACK_KEY_H
#define PROFPYTHON_PYTHON_STACK_KEY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/python/raw_stack.h"
#include "runtime/system/thread_identity.h"

struct stack_key {
  uint64_t hash; /* Made from addresses, so it is valid only while the stack's code objects live. */
  size_t depth;
  size_t probe_count;     /* Of frames that cost a system call, as those of generators do. */
  uintptr_t thread_state; /* Or 0. */
};

/* `caller` may be zeroed, at some cost. */
struct stack_key stack_key_of_caller(const struct thread_identity *caller);

struct frame_tour {
  bool (*visit)(void *context, struct raw_frame frame); /* False ends the tour. */
  void *context;
  size_t max_depth;
};

/* Visits the frames in place of hashing them, from the innermost on. In a signal handler the thread
 * must be one that runs Python, and a frame may be one that has returned. */
struct stack_key stack_key_visit_frames(const struct thread_identity *caller,
                                        const struct frame_tour *tour);

/* Whether the interpreter knows the calling thread. Safe even while the interpreter tears down. */
bool stack_key_has_thread_state(void);

#endif
