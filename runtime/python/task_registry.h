/* Finds the main interpreter's asyncio tasks where asyncio itself lists them. */
#ifndef PROFPYTHON_PYTHON_TASK_REGISTRY_H
#define PROFPYTHON_PYTHON_TASK_REGISTRY_H

#include "runtime/python/object_reader.h"

/* Call it once, with the GIL, before there is any task. */
void task_registry_start(void);

/* Call it with the GIL for each code object that is about to be freed. A module's code is freed
 * once the module has been imported, which is how this learns of asyncio without a hook on
 * imports. */
void task_registry_notice_code(uintptr_t code);

/* Call it with the file of each function that is sampled. Needs no GIL. This is the second way to
 * learn of asyncio: a free-threaded build frees code only in a collection, which may never come. */
void task_registry_notice_path(const char *path, size_t size);

/* Whether asyncio has been imported. This function and those below need no GIL. */
bool task_registry_exists(void);

struct task_visitor {
  void (*visit)(void *context, uintptr_t entry);
  void *context;
  size_t wanted_count;
  uint64_t seed;
};

struct task_listing {
  size_t task_count; /* Of all tasks, visited or not. Before 3.14 that includes finished ones. */
  bool is_long;      /* Its cost grew with the registry, rather than with the count wanted. */
  bool is_torn;      /* The registry changed under it, and tasks are missing. */
  uint64_t stamp;    /* For task_registry_is_unchanged. */
};

/* Visits the entry of every task, or of a random part that has at least the count wanted. Its user
 * serialises calls. */
struct task_listing task_registry_list(struct object_reader *reader,
                                       const struct task_visitor *visitor);

/* Two cheap questions after a long listing: whether it is known that no task has been added since,
 * and whether another listing is likely to be long too. */
bool task_registry_is_unchanged(struct object_reader *reader, const struct task_listing *listing);
bool task_registry_stays_long(struct object_reader *reader);

/* The entry's task, or 0. */
uintptr_t task_registry_task(struct object_reader *reader, uintptr_t entry);

#endif
