/* The time that one process spent in each of its stacks, by context, so that one stack
 * may have several items. Every sample passes through here, so the sums lie in the hash table
 * itself, one memory access away. A zeroed table is an empty one. */
#ifndef PROFPYTHON_MODEL_STACK_TIME_TABLE_H
#define PROFPYTHON_MODEL_STACK_TIME_TABLE_H

#include <stdbool.h>
#include <stdint.h>

#include "profiler/containers/block_walk.h"

struct time_spent {
  uint64_t cpu_us;
  uint64_t wall_us;
};

struct stack_time {
  uint32_t stack;           /* 0 in an empty slot. */
  uint32_t label : 27;      /* A stack, or 0. There are never that many. */
  uint32_t activity : 4;    /* An enum activity. */
  uint32_t is_estimate : 1; /* The stack is a guess. */
  struct time_spent time;
};

struct stack_time_table {
  struct stack_time *items;
  uint32_t count;
  uint32_t slot_count;
};

/* An item without time. */
static inline struct stack_time stack_time_of(uint32_t stack, uint32_t label, uint32_t activity,
                                              bool is_estimate) {
  return (struct stack_time){.stack = stack,
                             .label = label & 0x7ffffffU,
                             .activity = activity & 0xfU,
                             .is_estimate = is_estimate};
}

/* Equal for two items of one stack if their contexts are equal. */
static inline uint32_t stack_time_traits(struct stack_time item) {
  return (uint32_t)item.label << 5 | (uint32_t)item.activity << 1 | item.is_estimate;
}

static inline void time_spent_add(struct time_spent *sum, struct time_spent time) {
  sum->cpu_us += time.cpu_us;
  sum->wall_us += time.wall_us;
}

/* The item's stack is not 0. False if memory ran out. */
bool stack_time_table_add(struct stack_time_table *table, struct stack_time item);

/* Adds a table that is not sealed to `sum`, and frees it even if memory ran out, which gives false.
 */
bool stack_time_table_move(struct stack_time_table *sum, struct stack_time_table *table);

/* Starts fetching the memory that adding this item will need. */
void stack_time_table_prefetch(const struct stack_time_table *table, struct stack_time item);

/* Makes `items` a plain array of `count` entries. Nothing may be added afterwards. */
void stack_time_table_seal(struct stack_time_table *table);

void stack_time_table_walk(struct stack_time_table *table, struct block_walk *walk);

void stack_time_table_free(struct stack_time_table *table);

#endif
