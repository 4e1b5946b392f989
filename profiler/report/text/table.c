#include "profiler/report/text/table.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/model/bytes.h"
#include "profiler/report/text/glyph.h"

#define ASIDE_MARK "└ "

enum {
  GAP = 2,
  ASIDE_MARK_WIDTH = 2,
  LAST_RESORT_DIVISOR = 4,
  LEAST_PATH_REMARK_WIDTH = 16,
  LEAST_NOTE_WIDTH = 30,
  NOTE_MARGIN_DIVISOR = 16, /* Of the screen, for a note that has no room under its column. */
};

enum cell_kind {
  CELL_PLAIN,
  CELL_FIRM_REMARK,
  CELL_NOTE, /* These two are the last of their row, whose others are empty. */
  CELL_ASIDE,
};

struct table_cell {
  size_t offset;
  enum style style;
  enum cell_kind kind;
  size_t column; /* Under which a note or aside starts. */
};

struct layout {
  size_t widths[TABLE_MAX_COLUMNS]; /* 0 for a column that is left out, and for a remark. */
  size_t row_count;
};

static struct buffer *add_cell(struct table *table, struct table_cell cell) {
  cell.offset = table->text.size;
  if (array_reserve(&table->cells, &table->cell_capacity, table->cell_count + 1,
                    sizeof(*table->cells))) {
    table->cells[table->cell_count++] = cell;
  } else {
    table->text.has_failed = true;
  }
  return &table->text;
}

static struct buffer *add_lone_cell(struct table *table, struct table_cell cell) {
  for (size_t i = 1; i < table->column_count; i++) {
    table_cell(table, STYLE_PLAIN);
  }
  return add_cell(table, cell);
}

struct buffer *table_cell(struct table *table, enum style style) {
  return add_cell(table, (struct table_cell){.style = style});
}

struct buffer *table_note(struct table *table, size_t column, enum style style) {
  return add_lone_cell(table,
                       (struct table_cell){.style = style, .kind = CELL_NOTE, .column = column});
}

struct buffer *table_aside(struct table *table, size_t column, enum style style) {
  return add_lone_cell(table,
                       (struct table_cell){.style = style, .kind = CELL_ASIDE, .column = column});
}

struct buffer *table_firm_remark(struct table *table, size_t column, enum style style) {
  return add_cell(table,
                  (struct table_cell){.style = style, .kind = CELL_FIRM_REMARK, .column = column});
}

static bool is_lone(const struct table *table, size_t index) {
  return table->cells[index].kind >= CELL_NOTE;
}

static bool is_remark(const struct column *column) {
  return column->kind == COLUMN_REMARK || column->kind == COLUMN_PATH_REMARK;
}

static enum cut cut_of(const struct column *column) {
  return column->kind == COLUMN_PATH ? CUT_START : CUT_END;
}

static struct record_bytes cell_text(const struct table *table, size_t index) {
  size_t end = index + 1 < table->cell_count ? table->cells[index + 1].offset : table->text.size;
  return bytes_from(bytes_first(buffer_bytes(&table->text), end), table->cells[index].offset);
}

static size_t natural_width(const struct table *table, size_t row_count, size_t column,
                            size_t most) {
  const struct column *rule = &table->columns[column];
  size_t width = rule->kind == COLUMN_NUMBER ? rule->least_width : 0;
  for (size_t row = 0; row < row_count && !is_remark(rule); row++) {
    size_t index = row * table->column_count + column;
    size_t cell_width = is_lone(table, index) ? 0 : glyph_measure(cell_text(table, index), most);
    width = cell_width > width ? cell_width : width;
  }
  return width;
}

static size_t total_width(const struct table *table, const struct layout *layout) {
  size_t width = 0;
  for (size_t i = 0; i < table->column_count; i++) {
    if (layout->widths[i] > 0) {
      width += layout->widths[i] + (width > 0 ? GAP : 0);
    }
  }
  return width;
}

/* Takes one screen column from the text that is widest for its least width, if any is wider than
 * that least width over `divisor`. */
static bool narrow(const struct table *table, struct layout *layout, size_t divisor) {
  size_t *widest = NULL;
  size_t widest_least = 0;
  for (size_t i = 0; i < table->column_count; i++) {
    size_t least = table->columns[i].least_width;
    size_t *width = &layout->widths[i];
    if (table->columns[i].kind != COLUMN_NUMBER && *width * divisor > least &&
        (widest == NULL || *width * widest_least > *widest * least)) {
      widest = width;
      widest_least = least;
    }
  }
  if (widest != NULL) {
    --*widest;
  }
  return widest != NULL;
}

static struct layout lay_out(const struct table *table, size_t columns) {
  struct layout natural = {.row_count = table->cell_count / table->column_count};
  for (size_t i = 0; i < table->column_count; i++) {
    natural.widths[i] = natural_width(table, natural.row_count, i, columns);
  }
  size_t candidate_count = table->column_count;
  for (;;) {
    struct layout layout = natural;
    size_t divisor = candidate_count > 0 ? 1 : LAST_RESORT_DIVISOR;
    while (total_width(table, &layout) > columns && narrow(table, &layout, divisor)) {
    }
    if (total_width(table, &layout) <= columns || candidate_count == 0) {
      return layout;
    }
    if (table->columns[--candidate_count].is_optional) {
      natural.widths[candidate_count] = 0;
    }
  }
}

/* Paths are cut at a slash, so they may not need all of their column. */
static void tighten_paths(const struct table *table, struct layout *layout) {
  for (size_t i = 0; i < table->column_count; i++) {
    if (table->columns[i].kind != COLUMN_PATH) {
      continue;
    }
    size_t needed = 0;
    for (size_t row = 0; row < layout->row_count; row++) {
      size_t index = row * table->column_count + i;
      size_t width = is_lone(table, index)
                         ? 0
                         : screen_measure_path(cell_text(table, index), layout->widths[i]);
      needed = width > needed ? width : needed;
    }
    layout->widths[i] = needed;
  }
}

/* False if the remark had no room. */
static bool write_with_remark(const struct table *table, size_t index, struct screen *screen) {
  struct record_bytes text = cell_text(table, index);
  struct record_bytes remark = cell_text(table, index + 1);
  size_t room = screen_room(screen);
  const struct column *rule = &table->columns[table->column_count - 1];
  size_t remark_width =
      GAP +
      glyph_measure(remark, rule->kind == COLUMN_PATH_REMARK ? LEAST_PATH_REMARK_WIDTH : room);
  size_t least = glyph_measure(text, rule->least_width);
  bool has_remark = remark.size > 0 && least + remark_width <= room;
  screen_write_within(screen, table->cells[index].style, text,
                      has_remark ? room - remark_width : room, cut_of(rule - 1));
  if (has_remark) {
    screen_move_to(screen, screen->column + GAP);
    screen_write_within(screen, table->cells[index + 1].style, remark, room, CUT_START);
  }
  return has_remark;
}

static void write_note(const struct table *table, const struct layout *layout, size_t index,
                       struct screen *screen) {
  struct record_bytes text = cell_text(table, index);
  if (text.size == 0) {
    return;
  }
  size_t start = 0;
  for (size_t i = 0; i < table->cells[index].column; i++) {
    start += layout->widths[i] > 0 ? layout->widths[i] + GAP : 0;
  }
  bool has_room =
      start + ASIDE_MARK_WIDTH + glyph_measure(text, LEAST_NOTE_WIDTH) <= screen->columns;
  screen_move_to(screen, has_room ? start : screen->columns / NOTE_MARGIN_DIVISOR);
  screen_write(screen, table->cells[index].style,
               table->cells[index].kind == CELL_NOTE ? "" : ASIDE_MARK);
  if (table->cells[index].kind == CELL_FIRM_REMARK) {
    screen_write_within(screen, table->cells[index].style, text, screen_room(screen), CUT_END);
  } else {
    screen_write_wrapped(screen, table->cells[index].style, text);
  }
  screen_end_line(screen);
}

static void write_row(const struct table *table, const struct layout *layout, size_t row,
                      struct screen *screen) {
  size_t start = 0;
  for (size_t i = 0; i < table->column_count; i++) {
    size_t index = row * table->column_count + i;
    size_t width = layout->widths[i];
    enum column_kind kind = table->columns[i].kind;
    struct record_bytes text = cell_text(table, index);
    screen_move_to(screen,
                   start + (kind == COLUMN_NUMBER ? width - glyph_measure(text, width) : 0));
    if (i + 1 < table->column_count && is_remark(&table->columns[i + 1])) {
      bool is_whole = write_with_remark(table, index, screen);
      screen_end_line(screen);
      if (!is_whole && table->cells[index + 1].kind == CELL_FIRM_REMARK) {
        write_note(table, layout, index + 1, screen);
      }
      return;
    }
    screen_write_within(screen, table->cells[index].style, text, width, cut_of(&table->columns[i]));
    start += width > 0 ? width + GAP : 0;
  }
  screen_end_line(screen);
}

void table_finish(struct table *table, struct screen *screen) {
  if (table->text.has_failed) {
    screen->output->has_failed = true;
  } else {
    struct layout layout = lay_out(table, screen->columns);
    tighten_paths(table, &layout);
    for (size_t row = 0; row < layout.row_count; row++) {
      size_t last = (row + 1) * table->column_count - 1;
      if (is_lone(table, last)) {
        write_note(table, &layout, last, screen);
      } else {
        write_row(table, &layout, row, screen);
      }
    }
  }
  buffer_free(&table->text);
  free(table->cells);
  *table = (struct table){0};
}
