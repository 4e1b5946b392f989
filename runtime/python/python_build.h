/* Which interpreter this process holds, and whether the runtime can read its structures. */
#ifndef PROFPYTHON_PYTHON_PYTHON_BUILD_H
#define PROFPYTHON_PYTHON_PYTHON_BUILD_H

#include <stdbool.h>

#include "runtime/python/raw_stack.h"
#include "runtime/system/loaded_code.h"

enum python_support {
  PYTHON_SUPPORTED,
  PYTHON_ABSENT,          /* The process holds no CPython. */
  PYTHON_UNKNOWN_VERSION, /* The table of layouts lacks it, or it is an alpha or a beta. */
  PYTHON_UNKNOWN_LAYOUT,  /* A known version, but built or patched so that a check has failed. */
};

/* Finds the interpreter in `library`, as loaded_code_symbol takes that, and fills `python` and
 * `python_layout`. Call it once, before the interpreter is initialised. */
enum python_support python_build_open(void *library);

/* The latest verdict: that of python_build_open, or of the self-test. */
enum python_support python_build_support(void);

/* Such as "3.14.2", or "3.14.2t" if free-threaded. Also known of a version that is not supported.
 * Empty if there is no interpreter. */
const char *python_build_version(void);

/* Where the interpreter's machine code lies. Empty unless it is supported. */
struct code_range python_build_code(void);

/* Whether the interpreter, which has been running, has been finalised. */
bool python_build_has_shut_down(void);

/* Patch releases may move private fields. This reads the caller's own state and stack, and compares
 * them with what the interpreter says. Needs the GIL, and a Python frame on the stack. */
bool python_build_passes_self_test(struct raw_stack *scratch);

#endif
