#include "profiler/model/stack_time_table.h"

#include <stdlib.h>

#include "profiler/format/hash.h"

enum {
  FIRST_SLOT_COUNT = 4
};

static uint64_t hash_of(struct stack_time item) {
  return hash_add(0, (uint64_t)stack_time_traits(item) << 32 | item.stack);
}

/* The slot that sums such items, or else the empty one where they belong. */
static struct stack_time *find_slot(const struct stack_time_table *table, struct stack_time item) {
  for (uint64_t i = hash_of(item);; i++) {
    struct stack_time *slot = &table->items[i & (table->slot_count - 1)];
    if (slot->stack == 0 ||
        (slot->stack == item.stack && stack_time_traits(*slot) == stack_time_traits(item))) {
      return slot;
    }
  }
}

static bool grow(struct stack_time_table *table) {
  struct stack_time_table grown = {
      .count = table->count,
      .slot_count = table->slot_count > 0 ? table->slot_count * 2 : FIRST_SLOT_COUNT,
  };
  grown.items = calloc(grown.slot_count, sizeof(*grown.items));
  if (grown.items == NULL) {
    return false;
  }
  for (uint32_t i = 0; i < table->slot_count; i++) {
    if (table->items[i].stack != 0) {
      *find_slot(&grown, table->items[i]) = table->items[i];
    }
  }
  free(table->items);
  *table = grown;
  return true;
}

bool stack_time_table_add(struct stack_time_table *table, struct stack_time item) {
  if (table->count >= table->slot_count / 4 * 3 && !grow(table)) {
    return false;
  }
  struct stack_time *slot = find_slot(table, item);
  if (slot->stack == 0) {
    *slot = item;
    table->count++;
  } else {
    time_spent_add(&slot->time, item.time);
  }
  return true;
}

bool stack_time_table_move(struct stack_time_table *sum, struct stack_time_table *table) {
  bool has_memory = true;
  for (uint32_t i = 0; i < table->slot_count && has_memory; i++) {
    has_memory = table->items[i].stack == 0 || stack_time_table_add(sum, table->items[i]);
  }
  stack_time_table_free(table);
  return has_memory;
}

void stack_time_table_prefetch(const struct stack_time_table *table, struct stack_time item) {
#if defined(__GNUC__)
  if (table->slot_count > 0) {
    const struct stack_time *slot = &table->items[hash_of(item) & (table->slot_count - 1)];
    __builtin_prefetch(slot);
    __builtin_prefetch(&slot->time.wall_us); /* It may lie in the next cache line. */
  }
#else
  (void)table;
  (void)item;
#endif
}

void stack_time_table_seal(struct stack_time_table *table) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < table->slot_count; i++) {
    if (table->items[i].stack != 0) {
      table->items[count++] = table->items[i];
    }
  }
  table->slot_count = 0;
  if (count > 0) {
    struct stack_time *shrunk = realloc(table->items, count * sizeof(*shrunk));
    table->items = shrunk != NULL ? shrunk : table->items;
  }
}

void stack_time_table_walk(struct stack_time_table *table, struct block_walk *walk) {
  uint32_t count = table->slot_count > 0 ? table->slot_count : table->count;
  BLOCK_WALK_ARRAY(walk, table->items, count, count);
}

void stack_time_table_free(struct stack_time_table *table) {
  free(table->items);
  *table = (struct stack_time_table){0};
}
