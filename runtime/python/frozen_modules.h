/* Makes modules importable that are on no path, and in no list that a program can see. */
#ifndef PROFPYTHON_PYTHON_FROZEN_MODULES_H
#define PROFPYTHON_PYTHON_FROZEN_MODULES_H

#include <stdbool.h>
#include <stddef.h>

struct frozen_module {
  const char *name;
  bool is_package;
};

/* Each of the modules will run `source`. Call it once, with the GIL. The names must last as long as
 * the process. */
void frozen_modules_add(const struct frozen_module *modules, size_t count, const char *source);

#endif
