/* What the allocation hooks must know of the interpreter. Only the first two functions need the
 * GIL, and none takes a lock or allocates. */
#ifndef PROFPYTHON_PYTHON_ALLOCATOR_FACTS_H
#define PROFPYTHON_PYTHON_ALLOCATOR_FACTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  PYMALLOC_MOST_BYTES = 512 /* pymalloc leaves larger blocks to the raw allocator. */
};

enum allocator_kind {
  PYTHON_ALLOCATOR_OTHER, /* Such as malloc, or any with debugging hooks. */
  PYTHON_ALLOCATOR_PYMALLOC,
  PYTHON_ALLOCATOR_MIMALLOC,
};

enum allocator_kind allocator_facts_find_allocator(void);

/* Call it once the raw allocator has been replaced by one with this context. */
void allocator_facts_note_hook(const void *context);

/* True from just after the program's exit functions have run. */
bool allocator_facts_is_tearing_down(void);

/* These tell tracemalloc's own allocations from the program's. It keeps its tables with malloc, and
 * a trace of each block with the raw allocator. */
bool allocator_facts_is_tracing(void);
bool allocator_facts_may_be_trace(size_t size);

#endif
