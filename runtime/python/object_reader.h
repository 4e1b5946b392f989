/* Reads many small objects that other threads may be changing or freeing. It copies memory in
 * blocks and keeps them, so a value may be as old as the last reset, and any value may be nonsense.
 * Needs no GIL. Starts zeroed. Its user serialises access. */
#ifndef PROFPYTHON_PYTHON_OBJECT_READER_H
#define PROFPYTHON_PYTHON_OBJECT_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  OBJECT_READER_BLOCK_BYTES = 2048, /* Divides every page size. */
  OBJECT_READER_BLOCKS = 64,
};

struct object_reader {
  uintptr_t addresses[OBJECT_READER_BLOCKS];
  char blocks[OBJECT_READER_BLOCKS][OBJECT_READER_BLOCK_BYTES];
};

void object_reader_reset(struct object_reader *reader);

/* These give 0 or false where no memory is mapped. */
bool object_reader_copy(struct object_reader *reader, void *copy, uintptr_t address, size_t size);
uintptr_t object_reader_word(struct object_reader *reader, uintptr_t address);
uintptr_t object_reader_type(struct object_reader *reader, uintptr_t object);

/* Whether the object's type, or one of that type's first bases, has this short name. */
bool object_reader_is_a(struct object_reader *reader, uintptr_t object, const char *type_name);

/* An item of a tuple or a list, or 0 past its end. */
uintptr_t object_reader_item(struct object_reader *reader, uintptr_t sequence, size_t index);

/* An attribute of an instance of a plain Python class, counted in the order in which its __init__
 * sets them. The count is unknown, so too high an index gives nonsense. */
uintptr_t object_reader_attribute(struct object_reader *reader, uintptr_t object, size_t index);

#endif
