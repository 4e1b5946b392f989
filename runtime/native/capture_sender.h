/* Sends captured stacks for the aggregator to unwind, with the libraries that they point into. Of
 * each it sends only what differs from the thread's last. Starts zeroed. Its user serialises
 * access. */
#ifndef PROFPYTHON_NATIVE_CAPTURE_SENDER_H
#define PROFPYTHON_NATIVE_CAPTURE_SENDER_H

#include "runtime/native/library_table.h"
#include "runtime/native/stack_capture.h"
#include "runtime/stream/stack_table.h"

struct capture_lane {
  size_t word_count;
  struct native_word words[NATIVE_MAX_WORDS]; /* Outermost first. */
};

struct capture_sender {
  uint32_t generation; /* Of the stack table. */
  size_t entry_count;
  uint64_t entries[NATIVE_MAX_ENTRIES * NATIVE_ENTRY_WIDTH];
  unsigned sent_ranks[LIBRARY_TABLE_CAPACITY];
  struct capture_lane lanes[NATIVE_LANE_COUNT];
};

/* `stack` is the one that the table has just interned, and `id` its number or, if it has no frames,
 * that of its thread's pool. Returns the number of that stack with the native frames, or `id` if
 * the outbox has no room. */
uint32_t capture_sender_intern(struct capture_sender *sender, struct stack_table *table,
                               struct outbox *outbox, const struct stack_capture *capture,
                               const struct raw_stack *stack, uint32_t id, uint32_t slot);

#endif
