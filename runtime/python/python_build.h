/* Whether the interpreter in this process is one whose structures this build can read. */
#ifndef PROFPYTHON_PYTHON_PYTHON_BUILD_H
#define PROFPYTHON_PYTHON_PYTHON_BUILD_H

#include <stdbool.h>

#include "runtime/python/raw_stack.h"

/* Whether there is an interpreter of the right minor version and threading model, so that its
 * public API may be used. It need not be initialised. */
bool python_build_matches(void);

/* Whether the interpreter, which has been running, has been finalised. */
bool python_build_has_shut_down(void);

/* Patch releases may move private fields. This reads the caller's own stack, and compares it with
 * what the interpreter says of it. Needs the GIL, and a Python frame on the stack. */
bool python_build_passes_self_test(struct raw_stack *scratch);

#endif
