/* Finds the interpreter's state for a thread, in whichever interpreter that thread is running.
 * Needs no GIL, and may run in a signal handler. */
#ifndef PROFPYTHON_PYTHON_THREAD_STATE_H
#define PROFPYTHON_PYTHON_THREAD_STATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/system/safe_memory.h"
#include "runtime/system/thread_identity.h"

/* What earlier searches for one thread found. Starts zeroed, and is for one searcher at a time. */
struct thread_state_hint {
  uintptr_t address; /* A guess at the thread's state, which is checked before use. */
  uintptr_t younger; /* The next newer state: a good guess for the thread started after this one. */
  uint64_t newest_id; /* The id of the newest state when the last search failed. */
  unsigned miss_count;
  /* These four describe the state that the last search found, in any interpreter. */
  uintptr_t found;
  uintptr_t interpreter;
  uintptr_t executor; /* For jit_reader.h, or 0 unless compiled code runs the innermost frame. */
  bool is_attached;   /* Known since 3.13. */
};

struct thread_state {
  uintptr_t address;
  uintptr_t interpreter;
  uintptr_t executor;
  bool is_attached;
  memory_reader *read; /* The cheapest way to read its frames that is safe. */
  uintptr_t frame;     /* The innermost frame, or 0. */
  /* On 3.11 and 3.12: where to read the frame that called the C code which last entered the
   * interpreter. Otherwise 0. */
  uintptr_t outer_frame_address;
  /* The newest chunk of its frame stack, and the unused part of that. */
  uintptr_t chunk;
  uintptr_t chunk_top;
  uintptr_t chunk_limit;
};

/* False if the thread has no state in any interpreter. */
bool thread_state_find(const struct thread_identity *thread, struct thread_state_hint *hint,
                       struct thread_state *state);

/* Whether the caller's state, read by the layout, is as the interpreter says. Needs the GIL, a
 * Python frame on the stack, and that the caller is the only thread. */
bool thread_state_passes_self_test(void);

#endif
