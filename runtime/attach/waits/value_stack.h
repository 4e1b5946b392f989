/* Finds the value stack of a frame: the slots after its variables, where the interpreter keeps the
 * operands of the current instruction, and the `__exit__` of each `with` block that it is in. */
#ifndef PROFPYTHON_ATTACH_WAITS_VALUE_STACK_H
#define PROFPYTHON_ATTACH_WAITS_VALUE_STACK_H

#include "runtime/python/object_reader.h"
#include "runtime/python/raw_stack.h"

/* The address of its first slot. */
uintptr_t value_stack_start(struct object_reader *reader, struct raw_frame frame);

/* How many slots belong to the `with`, `try` and `for` blocks around the instruction. Only these
 * are sure to be in use: a frame that runs does not store its depth, and old values stay behind. */
size_t value_stack_block_depth(struct object_reader *reader, struct raw_frame frame);

/* The object in a slot. */
uintptr_t value_stack_item(struct object_reader *reader, uintptr_t start, size_t index);

#endif
