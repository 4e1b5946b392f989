/* Reads what CPython's own JIT has compiled. Such code keeps its frame's instruction up to date
 * only for the calls that it makes, so between them the line is unknown.
 *
 * Needs no GIL, and may run in a signal handler. An `executor` is that of a thread's state. Any
 * address is safe, and one that fails the checks counts as no executor. */
#ifndef PROFPYTHON_PYTHON_JIT_READER_H
#define PROFPYTHON_PYTHON_JIT_READER_H

#include "runtime/python/raw_stack.h"
#include "runtime/system/loaded_code.h"

/* False if that is no executor. */
bool jit_reader_find_machine_code(uintptr_t executor, struct code_range *range);

/* The first instruction of the innermost compiled loop around the frame's instruction. If there is
 * none, as in a function that such a loop has called, that of the function. */
uintptr_t jit_reader_find_loop(struct raw_frame frame);

#endif
