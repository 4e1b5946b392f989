#include "runtime/stream/sent_index.h"

enum {
  ID_MASK = 0xffff,
  FIRST_BUCKET_COUNT = 2048,
  GROWTH_FACTOR = 8,
};

static size_t find_bucket(const struct sent_index *index, uint64_t key) {
  size_t position = key & (index->bucket_count - 1);
  while (index->buckets[position] != 0 && (index->buckets[position] ^ key) > ID_MASK) {
    position = (position + 1) & (index->bucket_count - 1);
  }
  return position;
}

uint32_t sent_index_find(const struct sent_index *index, uint64_t key) {
  return (uint32_t)(index->buckets[find_bucket(index, key)] & ID_MASK);
}

void sent_index_add(struct sent_index *index, uint64_t key, uint32_t id) {
  index->buckets[find_bucket(index, key)] = (key & ~(uint64_t)ID_MASK) | id;
  index->count++;
}

size_t sent_index_room(const struct sent_index *index) {
  return index->bucket_count / 2 - index->count;
}

void sent_index_clear(struct sent_index *index, size_t room) {
  memset(index->buckets, 0, index->bucket_count * sizeof(*index->buckets));
  size_t count = index->bucket_count > 0 ? index->bucket_count * GROWTH_FACTOR : FIRST_BUCKET_COUNT;
  while (count / 2 < room) {
    count *= 2;
  }
  index->bucket_count = count < SENT_INDEX_BUCKETS ? count : SENT_INDEX_BUCKETS;
  index->count = 0;
}
