/* Carries what threads observe of themselves to whoever holds the sink's lock. Any number of
 * threads may add to it, in signal handlers too, and no side ever waits. Starts zeroed. */
#ifndef PROFPYTHON_SINK_OBSERVATION_QUEUE_H
#define PROFPYTHON_SINK_OBSERVATION_QUEUE_H

#include "runtime/python/raw_stack.h"
#include "runtime/sink/wait_sender.h"

enum {
  OBSERVATION_QUEUE_CAPACITY = 64 /* One bit each. */
};

/* Stands for the pid of a child that a fork server is being asked for. */
#define OBSERVATION_QUEUE_HANDOVER UINT32_MAX

enum queued_kind {
  QUEUED_OBSERVATION,
  QUEUED_WAIT, /* An observation of a call's end, which gets a record of its own too. */
  /* These have only the observation's time, and `stack` is where they happened. */
  QUEUED_CHILD,
  QUEUED_RELEASE,
  QUEUED_RETRIES, /* The end of a retry loop, which is one wait. */
  QUEUED_ALIASES,
  QUEUED_TASKS, /* It has only the time. */
};

struct queued_observation {
  enum queued_kind kind;
  struct sampled_thread *thread; /* Unless it is of a child, or of aliases. */
  union {
    struct seen_wait wait;
    uint32_t child_pid;
    struct seen_release release;
    struct seen_aliases aliases;
    struct worker_report tasks;
  };
  struct observation observation; /* Its context is still to be made from `stack`, if any. */
  bool has_stack;
  struct raw_stack stack;
};

struct observation_queue {
  _Atomic uint64_t claimed;
  _Atomic uint64_t ready;
  struct queued_observation entries[OBSERVATION_QUEUE_CAPACITY];
};

/* NULL if the queue is full. Otherwise fill the entry, and publish it. Its kind is
 * QUEUED_OBSERVATION at first. */
struct queued_observation *observation_queue_claim(struct observation_queue *queue);
void observation_queue_publish(struct observation_queue *queue,
                               const struct queued_observation *entry);

bool observation_queue_is_filling(const struct observation_queue *queue);

/* The oldest that is ready, or NULL. It stays in the queue until it is removed. */
struct queued_observation *observation_queue_peek(struct observation_queue *queue);
void observation_queue_remove(struct observation_queue *queue,
                              const struct queued_observation *entry);

#endif
