/* Reads the frames of pools' workers and submitters, by the rows of known_values.c. Unless noted,
 * it is for the calling thread's own frames. It needs no GIL, and may run in a signal handler. */
#ifndef PROFPYTHON_POOLS_POOL_READER_H
#define PROFPYTHON_POOLS_POOL_READER_H

#include "profiler/libraries/known_values.h"
#include "runtime/accounting/worker_account.h"
#include "runtime/pools/callable_reader.h"
#include "runtime/python/stack_key.h"

/* What a thread remembers from one glance to the next. Starts zeroed. */
struct worker_frames {
  uintptr_t inherited; /* The address of a loop's frame that a fork has left on the stack. */
  /* Of the last loop that had tasks, since other code may take its place in known_code.h. */
  uintptr_t loop_code;
  const struct known_value *loop_row;
  uintptr_t task_code; /* Of the task that was last read. */
  struct task_chunk chunk;
  uintptr_t other_code; /* The last that a loop has called, and that is no task. */
};

/* How many frames a glance may cover, from the innermost. */
enum glance_reach {
  GLANCE_QUICK = 6, /* As many as lie in a worker's calls of its queues. */
  GLANCE_DISCOVERY = 128,
  GLANCE_WHOLE = RAW_STACK_MAX_FRAMES,
};

struct worker_view {
  struct worker_glance glance;
  const struct known_value *row; /* The innermost worker's loop, or NULL. */
  struct raw_frame loop;
  bool has_new_code;     /* A glance with a reader may see more. */
  bool is_new_near_loop; /* And is likely to. */
  bool has_more_frames;  /* Perhaps, beyond its reach. */
  bool was_costly;
};

/* Without a `reader` it makes no system call for an ordinary frame, and passes over code that has
 * not been looked up yet. */
struct worker_view pool_reader_glance(struct object_reader *reader,
                                      const struct thread_identity *caller,
                                      struct worker_frames *frames, enum glance_reach reach);

/* The same for a stack that has been copied, which may be another process's. */
struct worker_view pool_reader_glance_at(struct object_reader *reader,
                                         const struct raw_stack *stack,
                                         struct worker_frames *frames);

/* Reads the task that either glance has found into `frames` and `function`. False if it is none. */
bool pool_reader_task(struct object_reader *reader, const struct worker_view *view,
                      struct worker_frames *frames, struct task_function *function);

/* The number that the row's pool has for a job, plus 1. 0 if it has none. */
uint64_t pool_reader_job(struct object_reader *reader, const struct known_pool *pool,
                         struct raw_frame frame);

/* False if the frame holds no task of the program. */
bool pool_reader_function(struct object_reader *reader, const struct known_pool *pool,
                          struct raw_frame frame, struct task_function *function,
                          struct task_chunk *chunk);

/* The variable that the row's path names. Without a `reader`, this is false until one has found
 * its place. */
bool pool_reader_variable(struct object_reader *reader, const struct known_value *row,
                          struct raw_frame frame, uintptr_t *value);

/* One of a frame's first variables, which the function must have. */
uintptr_t pool_reader_slot(struct raw_frame frame, size_t slot);

#endif
