/* The third source of samples: the sampler thread takes a census of the suspended asyncio tasks. Of
 * many it reads a random few, and a census that takes long is taken seldom. Needs the lock. */
#ifndef PROFPYTHON_SAMPLING_AWAIT_SOURCE_H
#define PROFPYTHON_SAMPLING_AWAIT_SOURCE_H

#include "runtime/python/object_reader.h"
#include "runtime/sampling/recording.h"

enum {
  AWAIT_SOURCE_MAX_CHOSEN = 192,
  AWAIT_SOURCE_MAX_PARENTS = 32,
  AWAIT_SOURCE_MAX_LOOPS = 8,
};

/* The tasks that a census reads. */
struct task_choice {
  uint64_t seed;
  uint64_t mask; /* Those are chosen whose hash has none of these bits. */
  size_t task_count;
  size_t chosen_count;
  uintptr_t chosen[AWAIT_SOURCE_MAX_CHOSEN];
  /* A parent of several of the chosen ones is rare, yet matters, and so is not left to chance. */
  size_t parent_count;
  struct {
    uintptr_t task;
    size_t child_count;
  } parents[AWAIT_SOURCE_MAX_PARENTS];
};

/* Starts zeroed. */
struct await_source {
  uint64_t paid_until_us;
  uint64_t cost_us;        /* Of the last census. */
  uint64_t watched_us;     /* When the program's clock was last read. */
  uint64_t changed_us;     /* When that last showed that it had run. */
  uint64_t program_cpu_us; /* Its CPU time, then. */
  bool is_stale;           /* It has run since the last census. */
  uint64_t sent_us;
  size_t inherited_loop_count;
  uintptr_t inherited_loops[AWAIT_SOURCE_MAX_LOOPS];
  struct task_choice choice;
  struct object_reader reader;
};

/* In a forked child, whose copies of its parent's tasks will never run. */
void await_source_disown_tasks(struct await_source *source);

/* Returns the time until it next wants to run. `scratch` is overwritten. */
uint64_t await_source_run(struct await_source *source, struct recording *recording,
                          struct raw_stack *scratch);

/* Charges and sends all time up to now. */
void await_source_settle(struct await_source *source, struct recording *recording,
                         struct raw_stack *scratch);

#endif
