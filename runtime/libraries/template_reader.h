/* Finds the place in a template for which a frame stands, and notes it in the stack. The frame's
 * code must be alive. Needs no GIL, and may run in a signal handler. Each function takes the
 * frame's position in `frames`, and the frames of a stack must come innermost first. */
#ifndef PROFPYTHON_LIBRARIES_TEMPLATE_READER_H
#define PROFPYTHON_LIBRARIES_TEMPLATE_READER_H

#include "profiler/libraries/known_values.h"
#include "runtime/python/object_reader.h"
#include "runtime/python/raw_stack.h"

/* For a row of VALUE_LINE_MAP. */
void template_reader_map_line(struct object_reader *reader, const struct known_value *row,
                              struct raw_stack *stack, size_t position);

/* For a row of VALUE_TEMPLATE_LINE. */
void template_reader_read_node(struct object_reader *reader, const struct known_value *row,
                               struct raw_stack *stack, size_t position);

#endif
