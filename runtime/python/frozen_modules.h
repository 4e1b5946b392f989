/* Makes modules importable that are on no path, and in no list that a program can see. */
#ifndef PROFPYTHON_PYTHON_FROZEN_MODULES_H
#define PROFPYTHON_PYTHON_FROZEN_MODULES_H

#include <stdbool.h>
#include <stddef.h>

struct frozen_module {
  const char *name;
  const unsigned char *code; /* Marshalled. */
  size_t size_bytes;
  bool is_package;
};

/* Call it once, before the interpreter is initialised. Names and code must last as long as the
 * process. */
void frozen_modules_add(const struct frozen_module *modules, size_t count);

#endif
