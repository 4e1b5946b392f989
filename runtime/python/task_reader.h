/* Reads asyncio's tasks: where one is suspended, and which other one waits for it. Needs no GIL,
 * and survives any address, but no code object may be freed meanwhile. Its user serialises access.
 */
#ifndef PROFPYTHON_PYTHON_TASK_READER_H
#define PROFPYTHON_PYTHON_TASK_READER_H

#include "runtime/python/object_reader.h"
#include "runtime/python/raw_stack.h"

bool task_reader_is_task(struct object_reader *reader, uintptr_t object);

/* Whether a file is part of asyncio. `file_name` is a string object that is alive. Any thread may
 * call these two. */
bool task_reader_is_asyncio_file(uintptr_t file_name);
bool task_reader_is_asyncio_path(const char *path, size_t size);

/* Each gives an object's address, or 0. A task's parent is the task that waits for it. */
uintptr_t task_reader_loop(struct object_reader *reader, uintptr_t task);
uintptr_t task_reader_context(struct object_reader *reader, uintptr_t task);
uintptr_t task_reader_parent(struct object_reader *reader, uintptr_t task);

/* Adds the task's chain of coroutines to `stack` as callers, without those at its inner end that
 * are asyncio's own. False if the task is not suspended. A running task adds only its outermost
 * coroutine. */
bool task_reader_add_frames(struct object_reader *reader, uintptr_t task, struct raw_stack *stack);

#endif
