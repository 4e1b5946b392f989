/* Finds variables and attributes by name, without running Python: so it sees what is stored, and no
 * property. Needs no GIL, survives any address, and may run in a signal handler. Each function that
 * gives an object gives 0 for what it cannot find, and takes 0 as an object that has nothing. */
#ifndef PROFPYTHON_PYTHON_VALUE_READER_H
#define PROFPYTHON_PYTHON_VALUE_READER_H

#include "profiler/format/record.h"
#include "runtime/python/object_reader.h"
#include "runtime/python/raw_stack.h"

/* Call once, with the GIL. */
void value_reader_start(void);

/* A module that the main interpreter has imported. */
uintptr_t value_reader_module(struct object_reader *reader, struct record_bytes name);

/* False if another function's frame has taken the place of this one since the walk. */
bool value_reader_still_runs(struct object_reader *reader, struct raw_frame frame);

/* A local variable, which may be shared with an inner or an outer function. */
uintptr_t value_reader_local(struct object_reader *reader, struct raw_frame frame,
                             struct record_bytes name);

/* The first slot of a frame that has a variable of this name. */
bool value_reader_find_slot(struct object_reader *reader, uintptr_t code, struct record_bytes name,
                            size_t *slot);
bool value_reader_has_slot(struct object_reader *reader, uintptr_t code, size_t slot);

/* The value in a slot, which may hold a cell that inner functions share. */
uintptr_t value_reader_open_cell(struct object_reader *reader, uintptr_t object);

uintptr_t value_reader_global(struct object_reader *reader, struct raw_frame frame,
                              struct record_bytes name);

/* An attribute of an instance or a module, a slot, or else a value that a class holds. The
 * variables that a function has captured count as its attributes. */
uintptr_t value_reader_attribute(struct object_reader *reader, uintptr_t object,
                                 struct record_bytes name);

/* An attribute that the object itself holds, even if it is a function. */
uintptr_t value_reader_own_attribute(struct object_reader *reader, uintptr_t object,
                                     struct record_bytes name);

/* An int from 1 to 2^30 - 1. Anything else gives 0. */
uint32_t value_reader_number(struct object_reader *reader, uintptr_t object);

/* Whether a small set, or a frozen one, holds this string. */
bool value_reader_set_has(struct object_reader *reader, uintptr_t set, struct record_bytes ascii);

#endif
