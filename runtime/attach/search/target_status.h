/* Whether a process can be watched from outside, and if not, what its user can do about that. */
#ifndef PROFPYTHON_ATTACH_SEARCH_TARGET_STATUS_H
#define PROFPYTHON_ATTACH_SEARCH_TARGET_STATUS_H

#include <stddef.h>
#include <stdint.h>

#include "runtime/system/loaded_code.h"

enum {
  FOUND_VERSION_SIZE = 32,
  TARGET_EXPLANATION_SIZE = 512,
};

enum target_status {
  TARGET_FOUND,
  TARGET_NO_PROCESS, /* It never was one, or it has ended. */
  /* It runs no CPython now. It may after an exec or a dlopen, or once its interpreter has started.
   */
  TARGET_NOT_PYTHON,
  TARGET_UNKNOWN_VERSION,
  TARGET_UNKNOWN_LAYOUT,
  TARGET_FORBIDDEN,
};

/* What a process holds in place of a running CPython. */
enum found_instead {
  INSTEAD_NOTHING,
  INSTEAD_IDLE_PYTHON,
  INSTEAD_32_BIT,
  INSTEAD_PYPY,
};

struct found_interpreter {
  /* Such as "3.12.4", or "3.14.0t" if free-threaded. After a failure, as much as is known. */
  char version[FOUND_VERSION_SIZE];
  struct code_range code;     /* The interpreter's machine code, in the target. */
  uintptr_t interpreters;     /* The address of its `struct interpreters`: see runtime_state.h. */
  enum found_instead instead; /* For TARGET_NOT_PYTHON. */
};

/* Writes one line, without a newline or the program's name, that gives the cause and the cure. Call
 * it straight after the failure, since it looks at the process again. */
void target_status_explain(enum target_status status, uint32_t pid,
                           const struct found_interpreter *found, char *text, size_t size);

#endif
