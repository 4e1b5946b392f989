/* The tasks that the workers of pools ran. A task is one call of the submitted function, so each
 * item of a chunk or a batch is one. A zeroed list is an empty one.
 *
 * The list holds the rows that overlap the selection's span, whole, and have its label.
 * A worker's `pool` is in its profile_thread, also if it ran no task. */
#ifndef PROFPYTHON_MODEL_TASKS_H
#define PROFPYTHON_MODEL_TASKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One task, or several of one function that one worker ran in a row. What is not known is 0. */
struct profile_task {
  uint32_t thread;   /* The worker. */
  uint32_t function; /* One that is not written in Python has no file. */
  uint32_t pool;     /* From 1 to `pool_count`. */
  uint32_t submitting_thread;
  uint32_t submitting_stack;
  uint32_t label;             /* Under which it was submitted, or else its worker was started. */
  uint64_t submitted_unix_us; /* No later than its start. */
  uint64_t start_unix_us;
  uint64_t end_unix_us; /* If it has not ended, where its thread's samples end. */
  uint64_t busy_us;     /* The sum of its tasks' durations: its length, less any idle time. */
  uint64_t count;       /* At least 1. */
  bool is_estimate;     /* Its tasks were too brief to be seen one by one. */
  bool has_ended;       /* Otherwise it still runs, or its worker died in it. */
  /* The worker got it together with the row before, so no other worker could have run it. Without
   * `is_estimate`, the same holds of all tasks in one row. */
  bool continues_chunk;
};

struct task_list {
  struct profile_task *items; /* By thread, and then by start. A thread's rows do not overlap. */
  size_t count;
  size_t capacity;
  uint32_t pool_count;
};

/* The index of the thread's first row that starts at this time or later. If it has none, that of
 * the next thread's first, or `count`. */
size_t task_list_find(const struct task_list *tasks, uint32_t thread, uint64_t unix_us);

/* The thread's last row that has started by this time, or NULL. It may have ended. */
const struct profile_task *task_list_latest(const struct task_list *tasks, uint32_t thread,
                                            uint64_t unix_us);

void task_list_free(struct task_list *tasks);

#endif
