#include "runtime/sampling/sample_queue.h"

_Static_assert(ATOMIC_LLONG_LOCK_FREE == 2, "signal handlers cannot take a lock");

static uint64_t bit_at(size_t position) {
  return UINT64_C(1) << position;
}

/* Takes the lowest, so that the pages of the others are never touched. */
struct queued_sample *sample_queue_claim(struct sample_queue *queue) {
  for (size_t i = 0; i < SAMPLE_QUEUE_CAPACITY; i++) {
    if ((queue->claimed & bit_at(i)) == 0 &&
        (atomic_fetch_or(&queue->claimed, bit_at(i)) & bit_at(i)) == 0) {
      return &queue->samples[i];
    }
  }
  return NULL;
}

void sample_queue_publish(struct sample_queue *queue, const struct queued_sample *sample) {
  atomic_fetch_or(&queue->ready, bit_at((size_t)(sample - queue->samples)));
}

bool sample_queue_is_filling(const struct sample_queue *queue) {
  return queue->ready >= bit_at(SAMPLE_QUEUE_CAPACITY / 4);
}

const struct queued_sample *sample_queue_peek(struct sample_queue *queue) {
  const struct queued_sample *oldest = NULL;
  const struct queued_sample *sample = queue->samples;
  for (uint64_t ready = queue->ready; ready != 0; ready >>= 1, sample++) {
    if ((ready & 1) != 0 && (oldest == NULL || sample->moment.time_us < oldest->moment.time_us)) {
      oldest = sample;
    }
  }
  return oldest;
}

void sample_queue_remove(struct sample_queue *queue, const struct queued_sample *sample) {
  uint64_t others = ~bit_at((size_t)(sample - queue->samples));
  atomic_fetch_and(&queue->ready, others);
  atomic_fetch_and(&queue->claimed, others);
}
