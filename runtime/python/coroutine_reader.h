/* Reads a chain of awaits. Needs no GIL, and survives any address, but no code object may be freed
 * meanwhile. May run in a signal handler. */
#ifndef PROFPYTHON_PYTHON_COROUTINE_READER_H
#define PROFPYTHON_PYTHON_COROUTINE_READER_H

#include "runtime/python/object_reader.h"
#include "runtime/python/raw_stack.h"

/* Adds the chain that begins at a task's coroutine to `stack` as callers, without the frames at its
 * inner end that are the event loop's own. False if the coroutine is not suspended. A running one
 * adds only itself. */
bool coroutine_reader_add_chain(struct object_reader *reader, uintptr_t object,
                                struct raw_stack *stack);

#endif
