/* Finds the number of each stack in the profile. It may hold millions, so it takes half the memory
 * that an intern_table would. Zeroed, it is empty. */
#ifndef PROFPYTHON_AGGREGATOR_RECORDING_STACK_INDEX_H
#define PROFPYTHON_AGGREGATOR_RECORDING_STACK_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct stack_key {
  uint32_t parent;
  uint32_t function;
  uint32_t line;
};

struct stack_index {
  struct stack_key *keys;
  uint32_t count;
  size_t capacity;
  uint32_t *buckets;
  size_t bucket_count;
};

/* 0 if it is not there. */
uint32_t stack_index_find(const struct stack_index *index, struct stack_key key);

/* Gives a new key the next number, which is `count` afterwards. False if memory ran out. */
bool stack_index_add(struct stack_index *index, struct stack_key key);

void stack_index_free(struct stack_index *index);

#endif
