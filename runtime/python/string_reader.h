/* Reads strings. Needs no GIL, survives any address, and may run in a signal handler. */
#ifndef PROFPYTHON_PYTHON_STRING_READER_H
#define PROFPYTHON_PYTHON_STRING_READER_H

#include "profiler/format/record.h"
#include "runtime/python/object_reader.h"

enum {
  STRING_READER_MAX_NAME_BYTES = 128
};

/* Writes as much of the string as fits, as UTF-8 and not terminated. Escaped bytes of a file name
 * become those bytes again. `reader` may be NULL for a string that no thread can be freeing. */
bool string_reader_text(struct object_reader *reader, uintptr_t string, char *text, size_t capacity,
                        size_t *size);

/* As string_reader_text, but false unless the object is a string that fits with room to spare. */
bool string_reader_whole(struct object_reader *reader, uintptr_t object, char *text,
                         size_t capacity, size_t *size);

/* False also for a text that is longer than a name may be. */
bool string_reader_equals(struct object_reader *reader, uintptr_t object,
                          struct record_bytes ascii);

#endif
