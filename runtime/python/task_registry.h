/* Finds the main interpreter's asyncio tasks where asyncio itself lists them. */
#ifndef PROFPYTHON_PYTHON_TASK_REGISTRY_H
#define PROFPYTHON_PYTHON_TASK_REGISTRY_H

#include "runtime/python/object_reader.h"

/* Takes each code object before it is freed, with the GIL. That of a module goes once it has been
 * imported, which is how this learns of asyncio without a hook on imports. */
void task_registry_notice_code(uintptr_t code);

/* Takes the file of each function that is sampled, without the GIL. A free-threaded build frees
 * code only in a collection, which may never come. */
void task_registry_notice_path(const char *path, size_t size);

/* Whether asyncio has been imported. From here on, no function needs the GIL. */
bool task_registry_exists(void);

/* Calls `visit` with the entry of each task, done or not. It stops early at a list that changes. */
void task_registry_visit(struct object_reader *reader,
                         void (*visit)(void *context, uintptr_t entry), void *context);

/* The entry's task, or 0. */
uintptr_t task_registry_task(struct object_reader *reader, uintptr_t entry);

#endif
