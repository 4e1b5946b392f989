/* Carries samples from signal handlers, in any number of threads, to whoever holds the lock. No
 * side ever waits. Starts zeroed. */
#ifndef PROFPYTHON_SAMPLING_SAMPLE_QUEUE_H
#define PROFPYTHON_SAMPLING_SAMPLE_QUEUE_H

#include "runtime/python/raw_stack.h"
#include "runtime/sampling/thread_table.h"

enum {
  SAMPLE_QUEUE_CAPACITY = 64 /* One bit each. */
};

struct queued_sample {
  struct sampled_thread *thread;
  bool is_of_child; /* No CPU sample: the thread started this pid. */
  uint32_t child_pid;
  struct thread_moment moment;
  uint64_t delay_us;  /* The CPU time after the last sample at which it was due. */
  uint64_t queued_us; /* Lately spent waiting for a core, if that is certain. */
  bool has_blocked;   /* Lately, and for a notable time. */
  struct raw_stack stack;
};

struct sample_queue {
  _Atomic uint64_t claimed;
  _Atomic uint64_t ready;
  struct queued_sample samples[SAMPLE_QUEUE_CAPACITY];
};

/* For handlers. NULL if the queue is full. */
struct queued_sample *sample_queue_claim(struct sample_queue *queue);
void sample_queue_publish(struct sample_queue *queue, const struct queued_sample *sample);

bool sample_queue_is_filling(const struct sample_queue *queue);

/* The oldest that is ready, or NULL. It stays in the queue until it is removed. */
const struct queued_sample *sample_queue_peek(struct sample_queue *queue);
void sample_queue_remove(struct sample_queue *queue, const struct queued_sample *sample);

#endif
