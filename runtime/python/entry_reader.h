/* Finds where on a thread's machine stack C code entered the interpreter, which is what ties native
 * frames to Python's. Needs no GIL, and may run in a signal handler. */
#ifndef PROFPYTHON_PYTHON_ENTRY_READER_H
#define PROFPYTHON_PYTHON_ENTRY_READER_H

#include "runtime/python/raw_stack.h"

/* Fills in the addresses of the innermost `count` entries of a stack that has just been walked. An
 * entry that cannot be found gets 0. Overwrites the stack's `window`. */
void entry_reader_locate(struct raw_stack *stack, size_t count);

#endif
