/* The form of the generated table from which layout.c fills a python_layout. */
#ifndef PROFPYTHON_PYTHON_LAYOUT_TABLE_H
#define PROFPYTHON_PYTHON_LAYOUT_TABLE_H

#include "runtime/python/layout.h"

enum {
  LAYOUT_MAX_COLUMNS = 16
};

struct layout_column {
  uint8_t minor;
  bool is_free_threaded;
};

/* A member of the layout is the sum of its rows. */
enum layout_row_kind {
  LAYOUT_ROW_END = 0,
  LAYOUT_ROW_VALUE,
  LAYOUT_ROW_PUBLISHED, /* Each number is where in _Py_DebugOffsets the value is, or 0. */
  LAYOUT_ROW_OPCODE,    /* Each number is an opcode, or 0. */
};

struct layout_row {
  uint16_t kind;
  uint16_t subject; /* The member's offset in python_layout, or an opcode_kind. */
  int16_t numbers[LAYOUT_MAX_COLUMNS];
};

/* clang-format off */
#define VALUE(member, ...) {LAYOUT_ROW_VALUE, offsetof(struct python_layout, member), {__VA_ARGS__}}
#define PUBLISHED(member, ...) \
  {LAYOUT_ROW_PUBLISHED, offsetof(struct python_layout, member), {__VA_ARGS__}}
#define OPCODE(kind, ...) {LAYOUT_ROW_OPCODE, OPCODE_##kind, {__VA_ARGS__}}
/* clang-format on */

/* Each ends with a zeroed element. */
extern const struct layout_column layout_columns[];
extern const struct layout_row layout_rows[];

#endif
