#include "profiler/containers/array.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
  FIRST_CAPACITY = 8
};

bool array_reserve(void *items, size_t *capacity, size_t count, size_t item_size) {
  if (count <= *capacity) {
    return true;
  }
  if (count > SIZE_MAX / 2 / item_size) {
    return false;
  }
  size_t grown = *capacity > 0 ? *capacity : FIRST_CAPACITY;
  while (grown < count) {
    grown *= 2;
  }
  void *block;
  memcpy(&block, items, sizeof(block));
  block = realloc(block, grown * item_size);
  if (block == NULL) {
    return false;
  }
  memcpy(items, &block, sizeof(block));
  *capacity = grown;
  return true;
}
