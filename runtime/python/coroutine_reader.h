/* Reads one link of a chain of awaits. Needs no GIL, and survives any address. */
#ifndef PROFPYTHON_PYTHON_COROUTINE_READER_H
#define PROFPYTHON_PYTHON_COROUTINE_READER_H

#include "runtime/python/object_reader.h"
#include "runtime/python/raw_stack.h"

struct coroutine {
  struct raw_frame frame;
  bool is_suspended; /* False if it is running. */
  uintptr_t awaited; /* The object that it awaits, or 0. */
};

/* Takes a coroutine, a generator of either kind, or what wraps one to be awaited. False for
 * anything else, and for one that has not begun or has ended. */
bool coroutine_reader_read(struct object_reader *reader, uintptr_t object,
                           struct coroutine *coroutine);

#endif
