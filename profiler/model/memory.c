#include "profiler/model/memory.h"

#include <stdlib.h>

void process_memory_free(struct process_memory *memory) {
  free(memory->stacks);
  *memory = (struct process_memory){0};
}

void run_memory_free(struct run_memory *memory) {
  free(memory->resident.points);
  *memory = (struct run_memory){0};
}
