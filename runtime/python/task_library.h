/* Tells which library of tasks some code is part of, by the path of its file. Needs no
 * GIL. */
#ifndef PROFPYTHON_PYTHON_TASK_LIBRARY_H
#define PROFPYTHON_PYTHON_TASK_LIBRARY_H

#include "runtime/python/object_reader.h"

enum {
  TASK_LIBRARY_MAX_PATH_BYTES = 1024
};

enum task_library {
  TASK_LIBRARY_NONE,
  TASK_LIBRARY_ASYNCIO,
  TASK_LIBRARY_TRIO,
  TASK_LIBRARY_ANYIO,
  TASK_LIBRARY_GEVENT,
  TASK_LIBRARY_EVENTLET,
};

/* Any thread may call it. */
enum task_library task_library_of_path(const char *path, size_t size);

/* Survives any address, and may run in a signal handler. */
enum task_library task_library_of_code(struct object_reader *reader, uintptr_t code);

#endif
