/* Keeps a watcher's table of threads in step with its target: no hook tells of a thread's start or
 * end. Starts zeroed but for the sink. */
#ifndef PROFPYTHON_ATTACH_THREAD_FINDER_H
#define PROFPYTHON_ATTACH_THREAD_FINDER_H

#include "runtime/sink/sink.h"

struct thread_finder {
  struct sink *sink;
  uint64_t listed_us;       /* A thread that is new has started since then. */
  uint64_t changed_us;      /* When a thread was last found to be new. */
  uint64_t newest_state_id; /* At the last search for handles. */
  uint32_t native_ids[CPU_TIMER_MAX_SLOTS];
};

/* Takes the threads that there are. Their time counts from `start_us`: with `counts_whole` all of
 * their CPU time, and otherwise what they use from now on. False if the interpreter knows none of
 * them, as in a child of vfork. */
bool thread_finder_start(struct thread_finder *finder, uint64_t start_us, bool counts_whole);

/* Before each round of polls. */
void thread_finder_update(struct thread_finder *finder, uint32_t thread_count);

#endif
