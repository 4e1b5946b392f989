/* The recorded blocks that have not been freed, by address. Its user serialises access, except for
 * block_marks_have. */
#ifndef PROFPYTHON_MEMORY_BLOCK_TABLE_H
#define PROFPYTHON_MEMORY_BLOCK_TABLE_H

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  BLOCK_MARK_COUNT = 1 << 26,
  /* The address space that one mark covers. Marks repeat after a gigabyte. */
  BLOCK_MARK_BYTES = 16,
};

/* A mark is a bit that is set if a recorded block may start at its addresses. So a free learns in
 * constant time, and without a lock, that its block was not recorded. Neighbouring blocks have
 * neighbouring bits, so few pages are touched. */
struct block_marks {
  _Atomic unsigned char bits[BLOCK_MARK_COUNT / CHAR_BIT];
};

struct block {
  uintptr_t address; /* 0 for none. */
  uint64_t bytes;    /* The allocated bytes that this sample stands for. */
  uint32_t site;
};

/* Starts zeroed. */
struct block_table {
  struct block *blocks;
  size_t capacity; /* A power of two. */
  size_t count;
  struct block_marks marks;
};

static inline size_t block_mark_of(uintptr_t address) {
  return address / BLOCK_MARK_BYTES % BLOCK_MARK_COUNT;
}

/* True of every block in the table, and seldom of another. */
static inline bool block_marks_have(const struct block_marks *marks, uintptr_t address) {
  size_t mark = block_mark_of(address);
  unsigned bits = atomic_load_explicit(&marks->bits[mark / CHAR_BIT], memory_order_relaxed);
  return (bits >> mark % CHAR_BIT & 1) != 0;
}

/* The address must not be there yet. False if memory ran out. */
bool block_table_add(struct block_table *table, struct block block);

/* Returns the block, which is zeroed if the address was not there. */
struct block block_table_remove(struct block_table *table, uintptr_t address);

#endif
