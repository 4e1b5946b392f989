#include "runtime/python/allocator_facts.h"

#include "runtime/python/python_api.h"

enum {
  TRACE_BYTES = 2 * sizeof(void *), /* tracemalloc's trace: a size and a traceback. */
  TRACEMALLOC_IS_TRACING = 1,       /* The index of that flag in _Py_tracemalloc_config. */
  MAX_MOVE_BYTES = 1024,            /* How far a patch release may have moved the allocators. */
};

/* Since 3.12 tracemalloc's flag is private, and moves. It is tracing while it has put a hook of its
 * own in the place of ours. */
static const void *const volatile *raw_context;
static const void *own_context;

enum allocator_kind allocator_facts_find_allocator(void) {
  const char *name = python._PyMem_GetCurrentAllocatorName();
  if (name != NULL && strcmp(name, "pymalloc") == 0) {
    return PYTHON_ALLOCATOR_PYMALLOC;
  }
  return name != NULL && strcmp(name, "mimalloc") == 0 ? PYTHON_ALLOCATOR_MIMALLOC
                                                       : PYTHON_ALLOCATOR_OTHER;
}

void allocator_facts_note_hook(const void *context) {
  const void *const *words = (const void *const *)python._PyRuntime;
  size_t expected = python_layout.runtime.raw_allocator;
  size_t count = expected != 0 ? (expected + MAX_MOVE_BYTES) / sizeof(*words) : 0;
  own_context = context;
  for (size_t i = 0; i < count && raw_context == NULL; i++) {
    raw_context = words[i] == context ? &words[i] : NULL;
  }
}

bool allocator_facts_is_tearing_down(void) {
  return (python.Py_IsFinalizing != NULL ? python.Py_IsFinalizing : python._Py_IsFinalizing)() != 0;
}

bool allocator_facts_is_tracing(void) {
  if (python._Py_tracemalloc_config != NULL) {
    return python._Py_tracemalloc_config[TRACEMALLOC_IS_TRACING] == 1;
  }
  return raw_context != NULL && *raw_context != own_context;
}

bool allocator_facts_may_be_trace(size_t size) {
  return size == TRACE_BYTES && allocator_facts_is_tracing();
}
