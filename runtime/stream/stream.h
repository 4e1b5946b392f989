/* Everything that a process has to send, from stacks and samples down to bytes. Starts zeroed but
 * for the first two fields. Its user serialises access. */
#ifndef PROFPYTHON_STREAM_STREAM_H
#define PROFPYTHON_STREAM_STREAM_H

#include "runtime/stream/sample_batch.h"
#include "runtime/stream/stack_table.h"

struct stream {
  /* Stacks are about to be numbered anew: send what has the old numbers, and forget them. */
  void (*on_renumber)(void *owner);
  void *owner;
  uint64_t lost_count; /* Of stacks and samples that were torn, or found no room. */
  struct sample_batch batch;
  struct outbox outbox;
  struct stack_table stacks;
};

/* Starts with `hello`. What was not sent of an earlier start is dropped. */
void stream_start(struct stream *stream, const struct record *hello);

/* As stack_table_intern, but it makes room if need be, and counts what is lost. */
struct context stream_intern(struct stream *stream, const struct raw_stack *stack);

/* The same for stack_table_intern_function. */
uint32_t stream_intern_function(struct stream *stream, uintptr_t code, struct record_bytes name);

#endif
