/* Finds the function that a pool's task calls, through partials, chunks, batches and decorators.
 * Needs no GIL, survives any address, and may run in a signal handler. */
#ifndef PROFPYTHON_POOLS_CALLABLE_READER_H
#define PROFPYTHON_POOLS_CALLABLE_READER_H

#include "runtime/python/string_reader.h"

/* Its code, or else its name. The code lives for as long as the task. */
struct task_function {
  uintptr_t code;
  size_t name_size;
  char name[STRING_READER_MAX_NAME_BYTES];
};

/* The calls that a worker got as one. */
struct task_chunk {
  uintptr_t items; /* A list or a tuple, or 0 for a single call. */
  size_t item_count;
  const char *argument; /* As in known_wrapper. */
  size_t argument_slot; /* The variable of the function that gets it. */
};

/* `arguments` is a tuple, or 0. False if the call is no task of the program. */
bool callable_reader_read(struct object_reader *reader, uintptr_t callable, uintptr_t arguments,
                          struct task_function *function, struct task_chunk *chunk);

/* Moves `index` on to the first item that has this argument, if one of the next few does. */
bool callable_reader_find_item(struct object_reader *reader, const struct task_chunk *chunk,
                               uintptr_t argument, uint64_t *index);

#endif
