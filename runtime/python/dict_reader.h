/* Looks up keys in dictionaries, by their hashes as the interpreter does. Needs no GIL, survives
 * any address, and may run in a signal handler. Each function gives 0 for what it cannot find. */
#ifndef PROFPYTHON_PYTHON_DICT_READER_H
#define PROFPYTHON_PYTHON_DICT_READER_H

#include "profiler/format/record.h"
#include "runtime/python/object_reader.h"

struct dict_table {
  uintptr_t keys;
  uintptr_t values; /* The block of values, where instances share their keys. Otherwise 0. */
};

/* Zeroed if the object is no dictionary. */
struct dict_table dict_reader_table(struct object_reader *reader, uintptr_t object);

uintptr_t dict_reader_find(struct object_reader *reader, struct dict_table table,
                           struct record_bytes ascii);

/* For a dictionary whose keys are all numbers from 0 to 2^60. */
uintptr_t dict_reader_find_number(struct object_reader *reader, struct dict_table table,
                                  uint64_t number);

/* Entries are numbered in the order of their insertion. One that was deleted has no value. */
size_t dict_reader_entry_count(struct object_reader *reader, struct dict_table table);
uintptr_t dict_reader_entry_value(struct object_reader *reader, struct dict_table table,
                                  size_t index);

#endif
