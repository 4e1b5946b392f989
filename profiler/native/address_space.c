#include "profiler/native/address_space.h"

#include <stdlib.h>

#include "profiler/containers/array.h"

enum {
  MAX_MAPPINGS = 8192
};

bool address_space_add(struct address_space *space, struct mapping mapping) {
  size_t kept_count = 0;
  for (size_t i = 0; i < space->count; i++) {
    if (space->mappings[i].end <= mapping.start || mapping.end <= space->mappings[i].start) {
      space->mappings[kept_count++] = space->mappings[i];
    }
  }
  space->count = kept_count;
  if (kept_count >= MAX_MAPPINGS ||
      !array_reserve(&space->mappings, &space->capacity, kept_count + 1, sizeof(mapping))) {
    return false;
  }
  space->mappings[space->count++] = mapping;
  return true;
}

/* A linear search is enough: a process sends only the libraries that its stacks point into. */
struct mapping address_space_find(const struct address_space *space, uint64_t address) {
  for (size_t i = 0; i < space->count; i++) {
    if (address >= space->mappings[i].start && address < space->mappings[i].end) {
      return space->mappings[i];
    }
  }
  return (struct mapping){0};
}

struct code_place address_space_place(const struct address_space *space, uint64_t address) {
  struct mapping mapping = address_space_find(space, address);
  return (struct code_place){mapping.library, address - mapping.bias};
}

void address_space_free(struct address_space *space) {
  free(space->mappings);
  *space = (struct address_space){0};
}
