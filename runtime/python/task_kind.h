/* The one interface to all kinds of suspended task: where a library keeps them, and how one is
 * read. Its functions need no GIL and survive any address, but no code object may be freed
 * meanwhile. Those that list tasks are for one caller at a time. Those that read asyncio's may run
 * in a signal handler. */
#ifndef PROFPYTHON_PYTHON_TASK_KIND_H
#define PROFPYTHON_PYTHON_TASK_KIND_H

#include "runtime/python/object_reader.h"
#include "runtime/python/raw_stack.h"

enum {
  TASK_LISTING_MAX_TASKS = 32 * 1024 * 1024,
  TASK_LISTING_WINDOW_BYTES = 16 * 1024, /* The size of a pool of the interpreter's allocator. */
};

struct task_visitor {
  void (*visit)(void *context, uintptr_t entry);
  void *context;
  size_t wanted_count;
  uint64_t seed;
};

struct task_listing {
  size_t task_count; /* Of all tasks, visited or not. That may include finished ones. */
  bool is_long;      /* Its cost grew with the tasks, rather than with the count wanted. */
  bool is_torn;      /* The tasks changed under it, and some are missing. */
  uint64_t stamp;    /* For `foresee`. */
};

/* What another listing would be, after a long one. */
enum task_outlook {
  TASK_OUTLOOK_SHORT,
  TASK_OUTLOOK_LONG,
  TASK_OUTLOOK_UNCHANGED, /* Long, but no task has been added since. */
};

/* Each function that gives an object's address gives 0 for none. */
struct task_kind {
  /* Visits the entry of every task, or of a random part that has at least the count wanted. */
  struct task_listing (*list)(struct object_reader *reader, const struct task_visitor *visitor);
  enum task_outlook (*foresee)(struct object_reader *reader, const struct task_listing *listing);
  uintptr_t (*task)(struct object_reader *reader, uintptr_t entry);

  /* Adds the task's frames to `stack` as callers. False if the task is not suspended. */
  bool (*add_frames)(struct object_reader *reader, uintptr_t task, struct raw_stack *stack);
  /* The task that waits for this one. */
  uintptr_t (*parent)(struct object_reader *reader, uintptr_t task);
  bool continues_through_parent;
  /* Its contextvars.Context. */
  uintptr_t (*context)(struct object_reader *reader, uintptr_t task);
  /* The event loop that runs it. NULL where a forked child goes on using its parent's loop. */
  uintptr_t (*loop)(struct object_reader *reader, uintptr_t task);
};

/* These two are listed differently, and read alike. */
extern const struct task_kind asyncio_set_tasks;  /* Since 3.14, only those written in Python. */
extern const struct task_kind asyncio_list_tasks; /* Since 3.14. */
extern const struct task_kind trio_tasks;
extern const struct task_kind greenlet_tasks;

#endif
