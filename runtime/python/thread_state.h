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
  uintptr_t address;  /* Only a guess: it is checked. */
  uintptr_t younger;  /* A good guess for the next thread that was started. */
  uint64_t newest_id; /* The newest thread state, when the last search found none. */
  unsigned miss_count;
  /* Of the state that the last search found, in any interpreter. */
  uintptr_t found;
  uintptr_t interpreter;
  bool is_attached; /* Known since 3.13. */
};

struct thread_state {
  uintptr_t address;
  uintptr_t interpreter;
  bool is_attached;
  memory_reader *read; /* The cheapest that is safe for its frames. */
  uintptr_t frame;     /* The innermost, or 0. */
  /* Where to find the frame that called into C, which called back; 0 if it is not kept apart. */
  uintptr_t outer_frame_address;
  /* The newest chunk of its frame stack, and the unused part of that. */
  uintptr_t chunk;
  uintptr_t chunk_top;
  uintptr_t chunk_limit;
};

/* False if the thread has none. */
bool thread_state_find(const struct thread_identity *thread, struct thread_state_hint *hint,
                       struct thread_state *state);

#endif
