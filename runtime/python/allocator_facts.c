#include "runtime/python/python_internals.h"

#include "runtime/python/allocator_facts.h"

#include <internal/pycore_pymem.h>

#if PYTHON_SINCE(13)
#define IS_FINALIZING Py_IsFinalizing
#else
#define IS_FINALIZING _Py_IsFinalizing
#endif

#if PYTHON_SINCE(12)
#define TRACEMALLOC_CONFIG _PyRuntime.tracemalloc.config
_Static_assert(SMALL_REQUEST_THRESHOLD == PYMALLOC_MOST_BYTES, "pymalloc has changed");
#else
#define TRACEMALLOC_CONFIG _Py_tracemalloc_config
#endif

#ifdef __ELF__
#pragma weak _PyMem_GetCurrentAllocatorName
#if PYTHON_SINCE(13)
#pragma weak Py_IsFinalizing
#else
#pragma weak _Py_IsFinalizing
#endif
#if !PYTHON_SINCE(12)
#pragma weak _Py_tracemalloc_config
#endif
#endif

enum {
  TRACE_BYTES = 2 * sizeof(void *) /* tracemalloc's trace: a size and a traceback. */
};

enum python_allocator allocator_facts_find_allocator(void) {
  const char *name = _PyMem_GetCurrentAllocatorName();
  if (name != NULL && strcmp(name, "pymalloc") == 0) {
    return PYTHON_ALLOCATOR_PYMALLOC;
  }
  return name != NULL && strcmp(name, "mimalloc") == 0 ? PYTHON_ALLOCATOR_MIMALLOC
                                                       : PYTHON_ALLOCATOR_OTHER;
}

bool allocator_facts_is_tearing_down(void) {
  return IS_FINALIZING() != 0;
}

bool allocator_facts_is_tracing(void) {
  return TRACEMALLOC_CONFIG.tracing == 1;
}

bool allocator_facts_may_be_trace(size_t size) {
  return size == TRACE_BYTES && allocator_facts_is_tracing();
}

uintptr_t allocator_facts_interpreter_address(void) {
  return (uintptr_t)PyFrame_Type.tp_repr;
}
