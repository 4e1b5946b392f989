/* Finds the file of a function that has lost it. cloudpickle, with which joblib, Dask and Ray send
 * the functions of a main script to their workers, replaces the file's name by DYNAMIC_CODE_PATH
 * but keeps the function's name and first line. Those two are looked up in the user's source.
 *
 * A zeroed index is an empty one. */
#ifndef PROFPYTHON_MODEL_DEFINITION_INDEX_H
#define PROFPYTHON_MODEL_DEFINITION_INDEX_H

#include <stdbool.h>

#include "profiler/containers/intern_table.h"
#include "profiler/format/record.h"

#define DYNAMIC_CODE_PATH "<dynamic-code>"

struct definition_index {
  struct intern_table keys;
  uint32_t *files; /* By key. 0 where several files would do. */
  size_t file_capacity;
  uint32_t decorator_line; /* The first of those that await their `def`, or 0. */
};

/* Takes a file's lines in their order. Both functions give false if memory ran out. */
bool definition_index_add_line(struct definition_index *index, uint32_t file, uint32_t line,
                               struct record_bytes text);

/* Sets `file` only if exactly one has this definition. */
bool definition_index_locate(struct definition_index *index, uint32_t line,
                             struct record_bytes qualified_name, uint32_t *file);

void definition_index_free(struct definition_index *index);

#endif
