/* Reads many small objects that other threads may be changing or freeing. Neighbours share one
 * copy, so what it gives is as old as the last reset, and any of it may be nonsense. Needs no GIL.
 * Starts zeroed. Its user serialises access. */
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

/* These give 0 or false where there is no memory. */
bool object_reader_copy(struct object_reader *reader, void *copy, uintptr_t address, size_t size);
uintptr_t object_reader_word(struct object_reader *reader, uintptr_t address);
uintptr_t object_reader_type(struct object_reader *reader, uintptr_t object);

/* Whether the object's type, or one of that type's first bases, has this short name. */
bool object_reader_is_a(struct object_reader *reader, uintptr_t object, const char *type_name);

/* Of a tuple or a list. 0 past its end. */
uintptr_t object_reader_item(struct object_reader *reader, uintptr_t sequence, size_t index);

/* Of an instance of a plain Python class, in the order in which its __init__ sets them. There is no
 * telling where they end. */
uintptr_t object_reader_attribute(struct object_reader *reader, uintptr_t object, size_t index);

#endif
