/* Finds Python's locks from a thread's frames: the one that it waits for, and those that it holds.
 * A stock interpreter notes the holder only of an RLock. Any other lock counts as held inside a
 * `with` block on it, so one that was taken by `acquire` has no known holder. */
#ifndef PROFPYTHON_ATTACH_WAITS_LOCK_READER_H
#define PROFPYTHON_ATTACH_WAITS_LOCK_READER_H

#include "runtime/python/object_reader.h"
#include "runtime/python/raw_stack.h"

enum lock_kind {
  LOCK_UNKNOWN,
  LOCK_PLAIN,
  LOCK_REENTRANT,
  LOCK_SIGNAL, /* A plain one on which a Condition waits to be woken. Nobody holds it. */
  LOCK_SIMPLE_QUEUE,
  /* These two are multiprocessing's. */
  LOCK_SHARED,
  LOCK_SHARED_COUNTER,
};

struct python_lock {
  enum lock_kind kind;
  uintptr_t address; /* Of the object, but for a shared one that of its semaphore. */
};

/* The thread sleeps on `semaphore`, and since 3.13 may be parked there for another address. */
struct python_lock lock_reader_find_awaited(struct object_reader *reader,
                                            const struct raw_stack *stack, uintptr_t semaphore,
                                            uintptr_t parked_for);

/* Lists the plain and shared locks that the thread with this handle holds. Returns their count. */
size_t lock_reader_list_held(struct object_reader *reader, const struct raw_stack *stack,
                             uintptr_t handle, struct python_lock *locks, size_t capacity);

/* Before 3.13 `join` waits for a plain lock that the end of the thread releases. Or 0. */
uintptr_t lock_reader_find_end_lock(struct object_reader *reader, const struct raw_stack *stack);

/* The handle of the thread that holds a reentrant lock, or 0. */
uintptr_t lock_reader_owner(struct python_lock lock);

#endif
