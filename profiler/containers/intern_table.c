#include "profiler/containers/intern_table.h"

#include <stdlib.h>
#include <string.h>

#include "profiler/containers/array.h"
#include "profiler/format/hash.h"

enum {
  FIRST_BUCKET_COUNT = 16,
  KEY_ALIGNMENT = sizeof(uint64_t),
};

struct intern_entry {
  size_t offset;
  uint32_t size;
  uint32_t hash;
};

/* The bucket that holds the key, or else the empty one where it belongs. */
static uint32_t *find_bucket(const struct intern_table *table, const void *key, size_t size,
                             uint32_t hash) {
  for (size_t i = hash;; i++) {
    uint32_t *bucket = &table->buckets[i & (table->bucket_count - 1)];
    if (*bucket == 0) {
      return bucket;
    }
    const struct intern_entry *entry = &table->entries[*bucket - 1];
    if (entry->hash == hash && entry->size == size &&
        (size == 0 || memcmp(table->keys + entry->offset, key, size) == 0)) {
      return bucket;
    }
  }
}

static bool grow_buckets(struct intern_table *table) {
  size_t count = table->bucket_count > 0 ? table->bucket_count * 2 : FIRST_BUCKET_COUNT;
  uint32_t *buckets = calloc(count, sizeof(*buckets));
  if (buckets == NULL) {
    return false;
  }
  for (uint32_t id = 1; id <= table->count; id++) {
    size_t i = table->entries[id - 1].hash;
    while (buckets[i & (count - 1)] != 0) {
      i++;
    }
    buckets[i & (count - 1)] = id;
  }
  free(table->buckets);
  table->buckets = buckets;
  table->bucket_count = count;
  return true;
}

uint32_t intern_table_add(struct intern_table *table, const void *key, size_t size) {
  if (size > UINT32_MAX || table->count == UINT32_MAX ||
      (table->count >= table->bucket_count / 2 && !grow_buckets(table))) {
    return 0;
  }
  uint32_t hash = (uint32_t)hash_bytes(0, key, size);
  uint32_t *bucket = find_bucket(table, key, size, hash);
  if (*bucket != 0) {
    return *bucket;
  }

  size_t stored_size = (size / KEY_ALIGNMENT + 1) * KEY_ALIGNMENT;
  if (!array_reserve(&table->keys, &table->keys_capacity, table->keys_size + stored_size, 1) ||
      !array_reserve(&table->entries, &table->entry_capacity, (size_t)table->count + 1,
                     sizeof(*table->entries))) {
    return 0;
  }
  if (size > 0) {
    memcpy(table->keys + table->keys_size, key, size);
  }
  table->keys[table->keys_size + size] = '\0';
  table->entries[table->count] =
      (struct intern_entry){.offset = table->keys_size, .size = (uint32_t)size, .hash = hash};
  table->keys_size += stored_size;
  *bucket = ++table->count;
  return *bucket;
}

uint32_t intern_table_find(const struct intern_table *table, const void *key, size_t size) {
  if (table->count == 0) {
    return 0;
  }
  return *find_bucket(table, key, size, (uint32_t)hash_bytes(0, key, size));
}

const void *intern_table_key(const struct intern_table *table, uint32_t id, size_t *size) {
  const struct intern_entry *entry = &table->entries[id - 1];
  if (size != NULL) {
    *size = entry->size;
  }
  return table->keys + entry->offset;
}

void intern_table_walk(struct intern_table *table, struct block_walk *walk) {
  BLOCK_WALK_ARRAY(walk, table->entries, table->count, table->entry_capacity);
  BLOCK_WALK_ARRAY(walk, table->buckets, table->bucket_count, table->bucket_count);
  BLOCK_WALK_ARRAY(walk, table->keys, table->keys_size, table->keys_capacity);
}

void intern_table_free(struct intern_table *table) {
  free(table->entries);
  free(table->buckets);
  free(table->keys);
  *table = (struct intern_table){0};
}
