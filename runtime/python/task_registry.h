/* Knows which kinds of task the main interpreter may have, by the libraries that it has imported.
 */
#ifndef PROFPYTHON_PYTHON_TASK_REGISTRY_H
#define PROFPYTHON_PYTHON_TASK_REGISTRY_H

#include "runtime/python/task_kind.h"
#include "runtime/python/task_library.h"

enum {
  TASK_REGISTRY_KINDS = 4
};

/* Call it before a library is noticed. */
void task_registry_start(void);

void task_registry_notice_library(enum task_library library);

/* Call it with the GIL for each code object that is about to be freed. A module's code is freed
 * once the module has been imported, which is how this learns of libraries without a hook on
 * imports. */
void task_registry_notice_code(uintptr_t code);

/* Call it with the file of each function that is sampled. Needs no GIL. This is the second way to
 * learn of them: a free-threaded build frees code only in a collection, which may never come. */
void task_registry_notice_path(const char *path, size_t size);

/* These two need no GIL. The second gives NULL for a kind whose library has not been imported. */
bool task_registry_has_kinds(void);
const struct task_kind *task_registry_kind(size_t index);

#endif
