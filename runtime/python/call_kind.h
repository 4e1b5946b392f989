/* What a frame's current instruction calls. The interpreter specialises a call that runs often, and
 * its opcode then tells. Needs no GIL, and may run in a signal handler. */
#ifndef PROFPYTHON_PYTHON_CALL_KIND_H
#define PROFPYTHON_PYTHON_CALL_KIND_H

#include "runtime/python/raw_stack.h"

enum call_kind {
  /* No call, a call of a Python function, or one that the interpreter inlines. */
  CALL_KIND_NONE = 0,
  CALL_KIND_C,
  CALL_KIND_ANY,
};

enum call_kind call_kind_of(struct raw_frame frame);

#endif
