/* Open addressing by the hash of the mark, so blocks that share a mark lie in one run of slots. */
#include "runtime/memory/block_table.h"

#include "profiler/format/hash.h"
#include "runtime/system/pages.h"

enum {
  FIRST_CAPACITY = 1024
};

static size_t home_of(const struct block_table *table, uintptr_t address) {
  return (size_t)hash_add(0, block_mark_of(address)) & (table->capacity - 1);
}

static size_t after(const struct block_table *table, size_t slot) {
  return (slot + 1) & (table->capacity - 1);
}

static void set_mark(struct block_table *table, uintptr_t address, bool is_set) {
  size_t mark = block_mark_of(address);
  _Atomic unsigned char *byte = &table->marks.bits[mark / CHAR_BIT];
  unsigned bits = atomic_load_explicit(byte, memory_order_relaxed);
  unsigned bit = 1U << mark % CHAR_BIT;
  atomic_store_explicit(byte, (unsigned char)(is_set ? bits | bit : bits & ~bit),
                        memory_order_relaxed);
}

static void place(struct block_table *table, struct block block) {
  size_t slot = home_of(table, block.address);
  while (table->blocks[slot].address != 0) {
    slot = after(table, slot);
  }
  table->blocks[slot] = block;
}

static bool grow(struct block_table *table) {
  struct block *old_blocks = table->blocks;
  size_t old_capacity = table->capacity;
  size_t capacity = old_capacity > 0 ? 2 * old_capacity : FIRST_CAPACITY;
  struct block *blocks = pages_allocate(capacity * sizeof(*blocks));
  if (blocks == NULL) {
    return false;
  }
  table->blocks = blocks;
  table->capacity = capacity;
  for (size_t slot = 0; slot < old_capacity; slot++) {
    if (old_blocks[slot].address != 0) {
      place(table, old_blocks[slot]);
    }
  }
  if (old_blocks != NULL) {
    pages_free(old_blocks, old_capacity * sizeof(*blocks));
  }
  return true;
}

bool block_table_add(struct block_table *table, struct block block) {
  if (table->count >= table->capacity / 2 && !grow(table)) {
    return false;
  }
  place(table, block);
  set_mark(table, block.address, true);
  table->count++;
  return true;
}

/* After a removal, moves up the blocks that a search would no longer reach across the gap. */
static void close_gap(struct block_table *table, size_t gap) {
  size_t mask = table->capacity - 1;
  for (size_t slot = after(table, gap); table->blocks[slot].address != 0;
       slot = after(table, slot)) {
    size_t home = home_of(table, table->blocks[slot].address);
    if (((slot - home) & mask) >= ((slot - gap) & mask)) {
      table->blocks[gap] = table->blocks[slot];
      gap = slot;
    }
  }
  table->blocks[gap] = (struct block){0};
}

struct block block_table_remove(struct block_table *table, uintptr_t address) {
  if (!block_marks_have(&table->marks, address)) {
    return (struct block){0};
  }
  struct block *found = NULL;
  bool is_mark_shared = false;
  for (size_t slot = home_of(table, address); table->blocks[slot].address != 0;
       slot = after(table, slot)) {
    if (table->blocks[slot].address == address) {
      found = &table->blocks[slot];
    } else if (block_mark_of(table->blocks[slot].address) == block_mark_of(address)) {
      is_mark_shared = true;
    }
  }
  if (found == NULL) {
    return (struct block){0};
  }
  struct block block = *found;
  close_gap(table, (size_t)(found - table->blocks));
  set_mark(table, address, is_mark_shared);
  table->count--;
  return block;
}
