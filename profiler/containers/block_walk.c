#include "profiler/containers/block_walk.h"

#include <stdlib.h>
#include <string.h>

#include "profiler/containers/array.h"

void block_walk_visit(struct block_walk *walk, void *pointer, size_t used_bytes,
                      size_t capacity_bytes) {
  void *block;
  memcpy(&block, pointer, sizeof(block));
  /* After a failure, `pointer` may lie in an array that is still the original's. */
  if (block == NULL || walk->has_failed) {
    return;
  }
  walk->size_bytes += used_bytes;
  if (!walk->makes_copies) {
    return;
  }
  bool has_room = array_reserve(&walk->copies, &walk->copy_capacity, walk->copy_count + 1,
                                sizeof(*walk->copies));
  void *copy = has_room ? malloc(capacity_bytes > 0 ? capacity_bytes : 1) : NULL;
  if (copy == NULL) {
    walk->has_failed = true;
    return;
  }
  memcpy(copy, block, used_bytes);
  memcpy(pointer, &copy, sizeof(copy));
  walk->copies[walk->copy_count++] = copy;
}

bool block_walk_end(struct block_walk *walk) {
  for (size_t i = 0; walk->has_failed && i < walk->copy_count; i++) {
    free(walk->copies[i]);
  }
  free(walk->copies);
  return !walk->has_failed;
}
