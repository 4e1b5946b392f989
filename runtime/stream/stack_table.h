/* Gives each stack a number, and puts its definition in the outbox the first time. Its memory is
 * fixed: when it is full, the numbering starts again. Its user serialises access. */
#ifndef PROFPYTHON_STREAM_STACK_TABLE_H
#define PROFPYTHON_STREAM_STACK_TABLE_H

#include "runtime/accounting/context.h"
#include "runtime/stream/code_cache.h"
#include "runtime/stream/outbox.h"
#include "runtime/stream/sent_index.h"

struct stack_step {
  uint64_t key;                           /* Of the stack from the outermost frame to this one. */
  uintptr_t code;                         /* 0 stands for the frames omitted. */
  const struct raw_template_place *place; /* Or NULL. */
  int32_t line;
  uint32_t level; /* As raw_stack_kept_level gives it. */
};

struct stack_table {
  uint32_t file_count;
  uint32_t function_count;
  uint32_t stack_count;
  uint32_t generation; /* Counts the starts. */
  /* Of the stack last interned. */
  size_t step_count;
  struct stack_step steps[RAW_STACK_MAX_FRAMES + 1];
  struct code_cache codes;
  struct sent_index sent;
};

bool stack_table_has_room(const struct stack_table *table, const struct raw_stack *stack);

/* Starts the numbering, with room for `stack` if that is given. Every earlier number is void. False
 * if the outbox has no room; then nothing has changed. */
bool stack_table_start(struct stack_table *table, struct outbox *outbox,
                       const struct raw_stack *stack);

/* The table must have room, and the stack's code objects must be alive. The context has STACK_NONE
 * if the stack is torn, and STACK_NOT_SAMPLED if the outbox has no room for it. */
struct context stack_table_intern(struct stack_table *table, struct outbox *outbox,
                                  const struct raw_stack *stack);

/* The number of the function that has this code, or without any, this name and no file. The table
 * must have room. 0 if the outbox has none. */
uint32_t stack_table_intern_function(struct stack_table *table, struct outbox *outbox,
                                     uintptr_t code, struct record_bytes name);

/* After each stack_table_intern there is room for one of each of these. Both return 0 if the outbox
 * has none. The first adds to `parent` a frame in a library. The second numbers a stack that a
 * record of another type defines. */
uint32_t stack_table_intern_native(struct stack_table *table, struct outbox *outbox,
                                   uint32_t parent, struct record_bytes path,
                                   struct record_bytes name);
uint32_t stack_table_define(struct stack_table *table, struct outbox *outbox, uint64_t key,
                            const struct record *record);

#endif
