/* Finds the asyncio task that a thread is running. Needs no GIL, survives any address, and may run
 * in a signal handler. */
#ifndef PROFPYTHON_PYTHON_RUNNING_TASK_H
#define PROFPYTHON_PYTHON_RUNNING_TASK_H

#include "runtime/python/object_reader.h"

/* 0 for none. */
uintptr_t running_task_find(struct object_reader *reader, uintptr_t thread_state);

#endif
