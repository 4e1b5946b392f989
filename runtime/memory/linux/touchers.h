/* Says which line has made the new pages of a reserve resident.
 *
 * It is the line of a Python thread that is inside a call of the allocator's library, whichever
 * thread touched the pages. If there is no such call, it is the line of the Python thread that was
 * last found to have had page faults. All of this may run in a signal handler. */
#ifndef PROFPYTHON_MEMORY_LINUX_TOUCHERS_H
#define PROFPYTHON_MEMORY_LINUX_TOUCHERS_H

#include "runtime/memory/heap.h"

/* The code at `caller` has released the calling thread's GIL. 0 when it takes it back. */
void touchers_note_call(uintptr_t caller);

/* For a Python thread that holds the heap's lock: notes whether it has had page faults. */
void touchers_note_faults(void);

/* Whether this is the code of Python's mmap module, which is no allocator. */
bool touchers_is_mmap_module(uintptr_t code);

/* For a forked child. */
void touchers_restart(void);

/* One search, by a thread that holds the sink's lock and the heap's. */
struct toucher_search {
  struct heap *heap;
  bool runs_python;      /* The calling thread does. */
  bool is_final;         /* The pages cannot wait for a later search, so a guess has to do. */
  uint32_t earlier_site; /* If not 0, what the calling thread has touched goes here. */
  bool has_found_caller; /* The result: some pages went to the calling thread. */
};

/* A mapping_claimant, whose context is a search. */
uint32_t touchers_find_site(uintptr_t allocator, void *context);

/* The site at which the calling thread is, or 0. Needs both locks. */
uint32_t touchers_own_site(struct heap *heap);

#endif
