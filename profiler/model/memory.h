/* What one process allocated, and where. Zeroed, it is empty. */
#ifndef PROFPYTHON_MODEL_MEMORY_H
#define PROFPYTHON_MODEL_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One stack may have several. */
struct stack_memory {
  uint32_t stack;
  uint32_t label;
  bool is_native; /* Not from one of Python's allocators. */
  uint64_t allocated_bytes;
  uint64_t peak_bytes; /* Held at the run's peak. */
  uint64_t live_bytes; /* Held when the program ended. */
};

struct process_memory {
  struct stack_memory *stacks;
  size_t stack_count;
};

void process_memory_free(struct process_memory *memory);

#endif
