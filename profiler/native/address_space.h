/* Where one process has its libraries. Zeroed, it has none. */
#ifndef PROFPYTHON_NATIVE_ADDRESS_SPACE_H
#define PROFPYTHON_NATIVE_ADDRESS_SPACE_H

#include <stddef.h>

#include "profiler/format/native_capture.h"
#include "profiler/native/library_store.h"

struct mapping {
  uint64_t start;
  uint64_t end;
  uint64_t bias;
  uint32_t library; /* Its number in the library store. */
  enum native_role role;
};

struct address_space {
  struct mapping *mappings;
  size_t count;
  size_t capacity;
};

/* The mapping replaces those that it overlaps. False if there are absurdly many, or memory ran out.
 */
bool address_space_add(struct address_space *space, struct mapping mapping);

/* Zeroed if no library is there. */
struct mapping address_space_find(const struct address_space *space, uint64_t address);
struct code_place address_space_place(const struct address_space *space, uint64_t address);

void address_space_free(struct address_space *space);

#endif
