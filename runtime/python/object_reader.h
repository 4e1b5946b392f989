/* Reads many small objects that other threads may be changing or freeing. It copies memory in
 * blocks and keeps them, so a value may be as old as the last reset, and any value may be nonsense.
 * Needs no GIL, and may run in a signal handler. Its user serialises access. */
#ifndef PROFPYTHON_PYTHON_OBJECT_READER_H
#define PROFPYTHON_PYTHON_OBJECT_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/system/safe_memory.h"

enum {
  OBJECT_READER_BLOCKS = 64,
  /* Each block is a system call. Large ones pay where many neighbours are read. */
  OBJECT_READER_LARGE_ROOM_BYTES = OBJECT_READER_BLOCKS * 2048,
};

struct object_reader {
  memory_reader *read;
  char *blocks;
  size_t block_bytes;
  uintptr_t addresses[OBJECT_READER_BLOCKS];
  uintptr_t last_word; /* The address that object_reader_word was last asked for. */
};

/* The reader borrows `room`, whose size is a power of two, and no more than the large one. */
void object_reader_start(struct object_reader *reader, memory_reader *read, char *room,
                         size_t room_bytes);

void object_reader_reset(struct object_reader *reader);

/* These give 0 or false where no memory is mapped. */
bool object_reader_copy(struct object_reader *reader, void *copy, uintptr_t address, size_t size);
uintptr_t object_reader_word(struct object_reader *reader, uintptr_t address);
uintptr_t object_reader_type(struct object_reader *reader, uintptr_t object);

/* Whether the object's type has one of these PYTHON_TYPE_ flags. */
bool object_reader_has_flag(struct object_reader *reader, uintptr_t object, uint32_t flags);

/* Whether the object's type, or one of that type's first bases, has this short name. */
bool object_reader_is_a(struct object_reader *reader, uintptr_t object, const char *type_name);

/* An item of a tuple or a list, or 0 past its end. */
uintptr_t object_reader_item(struct object_reader *reader, uintptr_t sequence, size_t index);

#endif
