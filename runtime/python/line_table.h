/* Finds an instruction's line in a code object's line table, which arrives in pieces. An
 * instruction that has no line gets that of the one before it. */
#ifndef PROFPYTHON_PYTHON_LINE_TABLE_H
#define PROFPYTHON_PYTHON_LINE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum line_table_format {
  LINE_TABLE_PAIRS,     /* 3.10 */
  LINE_TABLE_LOCATIONS, /* Since 3.11 */
};

/* Set `format`, `wanted_offset`, and `line` to the code object's first line. Zero the rest. */
struct line_search {
  enum line_table_format format;
  size_t wanted_offset; /* In bytes. */
  int64_t line;

  size_t end_offset;
  bool is_in_delta;
  unsigned delta_shift;
  uint64_t delta;
};

/* True once `line` is the answer. At the table's end it is the answer in any case. */
bool line_search_feed(struct line_search *search, const uint8_t *bytes, size_t size);

#endif
