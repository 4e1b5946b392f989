/* All the parts of the runtime in one process, and the ways to reach them. It is private to the
 * files beside it, which serve runtime.h and program_events.h. All but runtime_state_enter may run
 * in a signal handler. */
#ifndef PROFPYTHON_RUNTIME_RUNTIME_STATE_H
#define PROFPYTHON_RUNTIME_RUNTIME_STATE_H

#include "runtime/sampler/sampler.h"
#include "runtime/sources/timer_source.h"
#include "runtime/sources/wait_source.h"
#include "runtime/sources/worker_source.h"
#include "runtime/system/thread_local.h"

/* A forked child builds a new one, and never looks at its parent's, which another thread may have
 * been changing. */
struct runtime_state {
  uint32_t pid;
  struct timer_source timers;
  struct wait_source waits;
  struct sink sink;
  struct sampler sampler;
  struct native_sampling native;
  struct stream stream;
  struct worker_source workers;
  /* These take megabytes, and are mostly untouched. Last, they let the rest share a page table. */
  struct thread_table threads;
  struct observation_queue queue;
};

extern struct runtime_state *_Atomic runtime_state_current; /* NULL while not recording. */
extern THREAD_LOCAL struct sampled_thread *volatile runtime_state_caller; /* NULL unless sampled. */
extern atomic_bool runtime_state_is_confined; /* See runtime_stop_timing_calls. Forks inherit it. */

/* NULL once the run's duration is over. The state itself stays, as threads may be using it. */
static inline struct runtime_state *runtime_state_if_recording(void) {
  struct runtime_state *state = runtime_state_current;
  return state != NULL && !state->sampler.is_over ? state : NULL;
}

/* NULL for a caller that is using the lock already, and in a child of vfork or of a raw clone,
 * which still sees its parent's state. It costs a system call. */
struct runtime_state *runtime_state_if_own(void);

/* NULL if either of the two above is. */
struct runtime_state *runtime_state_if_usable(void);

/* NULL, or the state with its lock held. */
struct runtime_state *runtime_state_enter(void);

static inline void runtime_state_leave(struct runtime_state *state) {
  lock_release(&state->sink.lock);
}

#endif
