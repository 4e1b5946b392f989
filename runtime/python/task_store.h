/* The two ways in which asyncio keeps its tasks. Private to task_registry.c, whose header says what
 * these functions do. */
#ifndef PROFPYTHON_PYTHON_TASK_STORE_H
#define PROFPYTHON_PYTHON_TASK_STORE_H

#include "runtime/python/task_registry.h"

enum {
  TASK_STORE_MAX_TASKS = 32 * 1024 * 1024,
  TASK_STORE_WINDOW_BYTES = 16 * 1024, /* The size of a pool of the interpreter's allocator. */
};

struct task_store {
  bool (*find)(void);
  bool needs_gil_to_find;
  struct task_listing (*list)(struct object_reader *reader, const struct task_visitor *visitor);
  bool (*is_unchanged)(struct object_reader *reader, const struct task_listing *listing);
  bool (*stays_long)(struct object_reader *reader);
  uintptr_t (*task)(struct object_reader *reader, uintptr_t entry);
};

extern const struct task_store task_set;   /* Before 3.14. */
extern const struct task_store task_lists; /* Since 3.14. */

/* Finds where a thread's state keeps its list. Call it with the GIL, before there is any task. */
void task_lists_locate(void);

/* The address of the head of the list in a thread's state. */
uintptr_t task_lists_head(uintptr_t thread);

#endif
