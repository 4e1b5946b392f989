#include "runtime/stream/stream.h"

void stream_start(struct stream *stream, const struct record *hello) {
  stream->on_renumber(stream->owner);
  stream->batch.count = 0;
  outbox_start(&stream->outbox, hello);
  stack_table_start(&stream->stacks, &stream->outbox, NULL);
}

static bool make_room(struct stream *stream, const struct raw_stack *stack) {
  if (stream->outbox.is_congested) {
    return false;
  }
  stream->on_renumber(stream->owner);
  return sample_batch_flush(&stream->batch, &stream->outbox) &&
         stack_table_start(&stream->stacks, &stream->outbox, stack);
}

struct context stream_intern(struct stream *stream, const struct raw_stack *stack) {
  struct context context = context_of_stack(STACK_NOT_SAMPLED);
  if (stack_table_has_room(&stream->stacks, stack) || make_room(stream, stack)) {
    context = stack_table_intern(&stream->stacks, &stream->outbox, stack);
  }
  if (context.stack == STACK_NONE || context.stack == STACK_NOT_SAMPLED) {
    stream->lost_count++;
  }
  return context;
}

uint32_t stream_intern_function(struct stream *stream, uintptr_t code, struct record_bytes name) {
  return stack_table_has_room(&stream->stacks, NULL) || make_room(stream, NULL)
             ? stack_table_intern_function(&stream->stacks, &stream->outbox, code, name)
             : 0;
}
