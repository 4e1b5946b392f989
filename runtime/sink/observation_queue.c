#include "runtime/sink/observation_queue.h"

_Static_assert(ATOMIC_LLONG_LOCK_FREE == 2, "signal handlers cannot take a lock");

static uint64_t bit_at(size_t position) {
  return UINT64_C(1) << position;
}

/* Takes the lowest, so that the pages of the others are never touched. */
struct queued_observation *observation_queue_claim(struct observation_queue *queue) {
  for (size_t i = 0; i < OBSERVATION_QUEUE_CAPACITY; i++) {
    if ((queue->claimed & bit_at(i)) == 0 &&
        (atomic_fetch_or(&queue->claimed, bit_at(i)) & bit_at(i)) == 0) {
      queue->entries[i].kind = QUEUED_OBSERVATION;
      return &queue->entries[i];
    }
  }
  return NULL;
}

void observation_queue_publish(struct observation_queue *queue,
                               const struct queued_observation *entry) {
  atomic_fetch_or(&queue->ready, bit_at((size_t)(entry - queue->entries)));
}

bool observation_queue_is_filling(const struct observation_queue *queue) {
  return queue->ready >= bit_at(OBSERVATION_QUEUE_CAPACITY / 4);
}

struct queued_observation *observation_queue_peek(struct observation_queue *queue) {
  struct queued_observation *oldest = NULL;
  struct queued_observation *entry = queue->entries;
  for (uint64_t ready = queue->ready; ready != 0; ready >>= 1, entry++) {
    if ((ready & 1) != 0 &&
        (oldest == NULL || entry->observation.now.time_us < oldest->observation.now.time_us)) {
      oldest = entry;
    }
  }
  return oldest;
}

void observation_queue_remove(struct observation_queue *queue,
                              const struct queued_observation *entry) {
  uint64_t others = ~bit_at((size_t)(entry - queue->entries));
  atomic_fetch_and(&queue->ready, others);
  atomic_fetch_and(&queue->claimed, others);
}
