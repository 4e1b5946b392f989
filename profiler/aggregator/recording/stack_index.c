#include "profiler/aggregator/recording/stack_index.h"

#include <stdlib.h>
#include <string.h>

#include "profiler/containers/array.h"
#include "profiler/format/hash.h"

enum {
  FIRST_BUCKET_COUNT = 1024
};

/* The bucket that holds the key, or else the empty one where it belongs. */
static uint32_t *find_bucket(const struct stack_index *index, struct stack_key key) {
  for (size_t i = (size_t)hash_add(hash_add(key.parent, (uint64_t)key.function << 32), key.line);;
       i++) {
    uint32_t *bucket = &index->buckets[i & (index->bucket_count - 1)];
    if (*bucket == 0 || memcmp(&index->keys[*bucket - 1], &key, sizeof(key)) == 0) {
      return bucket;
    }
  }
}

uint32_t stack_index_find(const struct stack_index *index, struct stack_key key) {
  return index->count > 0 ? *find_bucket(index, key) : 0;
}

static bool grow_buckets(struct stack_index *index) {
  size_t count = index->bucket_count > 0 ? index->bucket_count * 2 : FIRST_BUCKET_COUNT;
  uint32_t *buckets = calloc(count, sizeof(*buckets));
  if (buckets == NULL) {
    return false;
  }
  free(index->buckets);
  index->buckets = buckets;
  index->bucket_count = count;
  for (uint32_t id = 1; id <= index->count; id++) {
    *find_bucket(index, index->keys[id - 1]) = id;
  }
  return true;
}

bool stack_index_add(struct stack_index *index, struct stack_key key) {
  if ((index->count >= index->bucket_count / 4 * 3 && !grow_buckets(index)) ||
      !array_reserve(&index->keys, &index->capacity, (size_t)index->count + 1, sizeof(key))) {
    return false;
  }
  index->keys[index->count] = key;
  *find_bucket(index, key) = index->count + 1;
  index->count++;
  return true;
}

void stack_index_free(struct stack_index *index) {
  free(index->keys);
  free(index->buckets);
  *index = (struct stack_index){0};
}
