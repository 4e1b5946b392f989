/* Numbers distinct keys from 1, in the order in which they are first seen. A key is any run of
 * bytes, such as a string or a struct without padding. The table keeps a copy of each.
 *
 * A zeroed table is an empty one. */
#ifndef PROFPYTHON_CONTAINERS_INTERN_TABLE_H
#define PROFPYTHON_CONTAINERS_INTERN_TABLE_H

#include <stddef.h>
#include <stdint.h>

#include "profiler/containers/block_walk.h"

struct intern_entry;

struct intern_table {
  uint32_t count; /* The highest id. */
  struct intern_entry *entries;
  size_t entry_capacity;
  uint32_t *buckets;
  size_t bucket_count;
  char *keys;
  size_t keys_size;
  size_t keys_capacity;
};

/* The key's id, which is above the earlier `count` if the key is new. 0 if memory ran out. */
uint32_t intern_table_add(struct intern_table *table, const void *key, size_t size);

/* The key's id, or 0. */
uint32_t intern_table_find(const struct intern_table *table, const void *key, size_t size);

/* The key, aligned for any integer and followed by a zero byte, until the next addition. `size` may
 * be NULL. */
const void *intern_table_key(const struct intern_table *table, uint32_t id, size_t *size);

void intern_table_walk(struct intern_table *table, struct block_walk *walk);

/* Leaves the table empty. */
void intern_table_free(struct intern_table *table);

#endif
