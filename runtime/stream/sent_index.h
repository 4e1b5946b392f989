/* The numbers under which things were sent, by the hash of their content. Only the hash is kept: 48
 * of its bits, and up to 16 more in its place in the table. Starts zeroed. */
#ifndef PROFPYTHON_STREAM_SENT_INDEX_H
#define PROFPYTHON_STREAM_SENT_INDEX_H

#include "profiler/format/record.h"

enum {
  SENT_INDEX_CAPACITY = RECORD_MAX_PIPE_IDS,
  SENT_INDEX_BUCKETS = 2 * SENT_INDEX_CAPACITY,
};

struct sent_index {
  size_t count;
  size_t bucket_count; /* Small at first: most processes would touch a page for each entry. */
  uint64_t buckets[SENT_INDEX_BUCKETS];
};

/* 0 if it is not there. */
uint32_t sent_index_find(const struct sent_index *index, uint64_t key);

/* There must be room, and `id` must be at most SENT_INDEX_CAPACITY. */
void sent_index_add(struct sent_index *index, uint64_t key, uint32_t id);

/* How many more it takes. */
size_t sent_index_room(const struct sent_index *index);

/* Empties it, and lets it grow so that `room` entries fit. */
void sent_index_clear(struct sent_index *index, size_t room);

#endif
