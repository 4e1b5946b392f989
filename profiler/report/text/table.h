/* Rows of cells in columns, fitted to the screen. A table starts zeroed, but for its columns. */
#ifndef PROFPYTHON_REPORT_TEXT_TABLE_H
#define PROFPYTHON_REPORT_TEXT_TABLE_H

#include "profiler/report/text/screen.h"

enum {
  TABLE_MAX_COLUMNS = 12
};

enum column_kind {
  COLUMN_NUMBER, /* Aligned right, and never cut. */
  COLUMN_TEXT,
  COLUMN_PATH, /* Cut at its start. */
  /* These come last, and follow the text before them in the rows that have room. That text gives
   * way down to the remark's `least_width`. */
  COLUMN_REMARK,
  COLUMN_PATH_REMARK,
};

struct column {
  enum column_kind kind;
  unsigned
      least_width;  /* A number is padded to this; text is cut below it only as a last resort. */
  bool is_optional; /* Left out before that last resort, from the right. */
};

struct table_cell;

struct table {
  const struct column *columns;
  size_t column_count;
  struct buffer text;
  struct table_cell *cells;
  size_t cell_count;
  size_t cell_capacity;
};

#define TABLE_OF(column_array)                                                                     \
  ((struct table){.columns = (column_array),                                                       \
                  .column_count = sizeof(column_array) / sizeof(*(column_array))})

/* Begins the next cell, row by row, and returns the buffer to which its text is to be added. */
struct buffer *table_cell(struct table *table, enum style style);

/* Adds a row that is one text, which starts under `column`, wraps, and widens no column. An empty
 * one takes no line. */
struct buffer *table_note(struct table *table, size_t column, enum style style);

/* The same, with a mark that ties it to the row above. */
struct buffer *table_aside(struct table *table, size_t column, enum style style);

/* Like table_cell, for a remark that becomes an aside of one line where its row has no room. */
struct buffer *table_firm_remark(struct table *table, size_t column, enum style style);

/* Writes the whole rows, and frees the table. */
void table_finish(struct table *table, struct screen *screen);

#endif
