/* The source of each function that matters, with each line's amount and what that was made of. A
 * note under a line tells of its waits and its memory. */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "profiler/report/text/parts.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/views.h"

#define LEAST_SHARE "0.2%"

enum {
  LEAST_SHARE_DIVISOR = 500,
  NOTABLE_DIVISOR = 50, /* Of the elapsed time for a wait, and of the whole for memory. */
  NOTABLE_BYTES = 1000 * 1000,
  MOST_BRIDGED_LINES = 3, /* A gap of up to this many cold lines is shown, for context. */
  MOST_INDENTATION = 16,
  LEAST_SOURCE_WIDTH = 28,
  OTHER_COLUMNS_WIDTH = PHRASE_TIME_WIDTH + PHRASE_SHARE_WIDTH + 10,
  FIRST_PART_COLUMN = 2,
};

struct lines_view {
  const struct analysis *analysis;
  struct screen *screen;
  uint64_t least;
  uint64_t least_wait_us;
  struct hot_spots lines;                   /* Those that are shown, by function and line. */
  bool has_column[PARTS_MAX_COUNT];         /* Without any, a note gives the parts. */
  struct column columns[TABLE_MAX_COLUMNS]; /* Those that all its tables begin with. */
  size_t column_count;
};

struct listing {
  struct table table;
  uint32_t file;
  size_t margin;      /* The indentation that all its lines share. */
  uint32_t last_line; /* 0 before the first. */
};

static bool has_notable_memory(const struct lines_view *view, const struct hot_spot *line) {
  for (enum measure measure = MEASURE_ALLOCATED; measure <= MEASURE_LIVE; measure++) {
    uint64_t amount = line->amounts.of[measure];
    if (amount >= NOTABLE_BYTES &&
        amount >= phrase_least_amount(view->analysis, measure, NOTABLE_DIVISOR)) {
      return true;
    }
  }
  return false;
}

/* The default metric shows everything that matters about a line, and the others just themselves. */
static bool is_shown(const struct lines_view *view, const struct hot_spot *line) {
  if (line->line == 0 || line->kind == OWNER_IMPORT) {
    return false;
  }
  bool waits = line->amounts.waited_us >= view->least_wait_us && !line->is_background;
  return line->amount >= view->least ||
         (view->analysis->measure == MEASURE_CPU &&
          (waits || has_notable_memory(view, line) || line->amounts.leak_bytes_per_s > 0));
}

static int compare_by_place(const void *left, const void *right) {
  const struct hot_spot *a = left;
  const struct hot_spot *b = right;
  if (a->function != b->function) {
    return a->function < b->function ? -1 : 1;
  }
  return (a->line > b->line) - (a->line < b->line);
}

static void choose_lines(struct lines_view *view) {
  struct hot_spots *lines = &view->lines;
  size_t count = 0;
  for (size_t i = 0; i < lines->count; i++) {
    if (is_shown(view, &lines->items[i])) {
      lines->items[count++] = lines->items[i];
    }
  }
  lines->count = count;
  if (count > 0) {
    qsort(lines->items, count, sizeof(*lines->items), compare_by_place);
  }
}

static size_t part_width(const struct part *part) {
  return strlen(part->name) > PHRASE_SHARE_WIDTH ? strlen(part->name) : PHRASE_SHARE_WIDTH;
}

static void choose_columns(struct lines_view *view) {
  struct parts parts = parts_of(view->analysis->measure, &view->analysis->sums);
  view->columns[0] = (struct column){COLUMN_NUMBER, PHRASE_TIME_WIDTH, false};
  view->columns[1] = (struct column){COLUMN_NUMBER, PHRASE_SHARE_WIDTH, true};
  view->column_count = FIRST_PART_COLUMN;
  size_t width = OTHER_COLUMNS_WIDTH + LEAST_SOURCE_WIDTH;
  for (size_t i = 0; i < parts.count; i++) {
    view->has_column[i] = parts.items[i].amount >= view->least;
    if (view->has_column[i]) {
      view->columns[view->column_count++] =
          (struct column){COLUMN_NUMBER, (unsigned)part_width(&parts.items[i]), false};
      width += part_width(&parts.items[i]) + 1;
    }
  }
  if (width > view->screen->columns) {
    memset(view->has_column, 0, sizeof(view->has_column));
    view->column_count = FIRST_PART_COLUMN;
  }
}

/* Only one such table may be open at a time. */
static struct table begin_table(struct lines_view *view, const struct column *last, size_t count) {
  memcpy(view->columns + view->column_count, last, count * sizeof(*last));
  return (struct table){.columns = view->columns, .column_count = view->column_count + count};
}

static void add_amount_cells(const struct lines_view *view, struct table *table,
                             const struct hot_spot *spot, enum style style) {
  const struct analysis *analysis = view->analysis;
  bool has_amount = spot->amount >= phrase_least_amount(analysis, analysis->measure, UINT_MAX);
  if (has_amount) {
    phrase_amount_cells(table, analysis, analysis->measure, spot->amount, style);
  } else {
    table_cell(table, style);
    table_cell(table, style);
  }
  struct parts parts = parts_of(analysis->measure, &spot->amounts);
  for (size_t i = 0; i < parts.count; i++) {
    struct buffer *text = view->has_column[i] ? table_cell(table, STYLE_FAINT) : NULL;
    if (text != NULL && has_amount && parts.items[i].amount > parts.sum / 100) {
      phrase_share(text, parts.items[i].amount, parts.sum);
    }
  }
}

static struct hot_spots lines_of(const struct hot_spots *lines, const struct hot_spot *function) {
  struct hot_spots own = {0};
  for (size_t i = 0; i < lines->count && function->kind != OWNER_IMPORT; i++) {
    if (lines->items[i].function == function->function && own.count++ == 0) {
      own.items = &lines->items[i];
    }
  }
  return own;
}

static size_t shared_indentation(const struct profile *profile, uint32_t file,
                                 struct hot_spots lines) {
  size_t least = SIZE_MAX;
  for (size_t i = 0; i < lines.count; i++) {
    struct record_bytes source = profile_source_line(profile, file, lines.items[i].line);
    size_t indentation = phrase_take_indentation(&source);
    least = indentation < least ? indentation : least;
  }
  return least;
}

static void add_source_cells(const struct lines_view *view, struct listing *listing, uint32_t line,
                             enum style style) {
  struct record_bytes source = profile_source_line(view->analysis->profile, listing->file, line);
  size_t indentation = phrase_take_indentation(&source);
  indentation = indentation > listing->margin ? indentation - listing->margin : 0;
  buffer_format(table_cell(&listing->table, STYLE_PLACE), "%" PRIu32, line);
  struct buffer *text = table_cell(&listing->table, style);
  buffer_add_repeated(text, ' ', indentation < MOST_INDENTATION ? indentation : MOST_INDENTATION);
  buffer_add(text, source);
}

static void bridge_gap(const struct lines_view *view, struct listing *listing, uint32_t next_line) {
  if (listing->last_line == 0 || next_line - listing->last_line > MOST_BRIDGED_LINES + 1) {
    return;
  }
  for (uint32_t line = listing->last_line + 1; line > listing->last_line && line < next_line;
       line++) {
    if (profile_source_line(view->analysis->profile, listing->file, line).size > 0) {
      add_amount_cells(view, &listing->table, &(struct hot_spot){0}, STYLE_PLAIN);
      add_source_cells(view, listing, line, STYLE_FAINT);
      table_cell(&listing->table, STYLE_PLAIN);
    }
  }
}

static void add_notes(const struct lines_view *view, struct table *table,
                      const struct hot_spot *line) {
  const struct analysis *analysis = view->analysis;
  size_t column = view->column_count + 1;
  if (view->column_count == FIRST_PART_COLUMN && line->amount >= view->least) {
    parts_add_split(table_note(table, column, STYLE_FAINT), analysis->measure, &line->amounts);
  }
  if (analysis->measure == MEASURE_CPU) {
    parts_add_waits(table_note(table, column, STYLE_FAINT), analysis, &line->amounts,
                    view->least_wait_us);
  }
  if (has_notable_memory(view, line)) {
    parts_add_memory(table_note(table, column, STYLE_FAINT), &line->amounts);
  }
  parts_add_leak(table_note(table, column, STYLE_WARNING), &line->amounts);
}

static void write_listing(struct lines_view *view, uint32_t file, struct hot_spots lines) {
  static const struct column last_columns[] = {
      {COLUMN_NUMBER, 4, false},
      {COLUMN_TEXT, LEAST_SOURCE_WIDTH, false},
      {COLUMN_REMARK, 40, false},
  };
  struct listing listing = {
      .table = begin_table(view, last_columns, sizeof(last_columns) / sizeof(*last_columns)),
      .file = file,
      .margin = shared_indentation(view->analysis->profile, file, lines),
  };
  for (size_t i = 0; i < lines.count; i++) {
    const struct hot_spot *spot = &lines.items[i];
    bridge_gap(view, &listing, spot->line);
    add_amount_cells(view, &listing.table, spot, STYLE_PLAIN);
    add_source_cells(view, &listing, spot->line, STYLE_PLAIN);
    phrase_call(table_cell(&listing.table, STYLE_FAINT), view->analysis, spot);
    add_notes(view, &listing.table, spot);
    listing.last_line = spot->line;
  }
  table_finish(&listing.table, view->screen);
}

static void write_function_heading(struct lines_view *view, const struct hot_spot *spot) {
  static const struct column last_columns[] = {{COLUMN_TEXT, 17, false}, {COLUMN_PATH, 15, false}};
  struct table table =
      begin_table(view, last_columns, sizeof(last_columns) / sizeof(*last_columns));
  add_amount_cells(view, &table, spot, STYLE_STRONG);
  phrase_function_cells(&table, view->analysis, spot->function, spot->kind, STYLE_STRONG);
  table_finish(&table, view->screen);
}

static void write_part_names(const struct lines_view *view) {
  struct parts parts = parts_of(view->analysis->measure, &view->analysis->sums);
  struct table table = {.columns = view->columns, .column_count = view->column_count};
  table_cell(&table, STYLE_PLAIN);
  table_cell(&table, STYLE_PLAIN);
  for (size_t i = 0; i < parts.count; i++) {
    if (view->has_column[i]) {
      buffer_add_text(table_cell(&table, STYLE_FAINT), parts.items[i].name);
    }
  }
  table_finish(&table, view->screen);
}

static void write_functions(struct lines_view *view, const struct hot_spots *functions) {
  const struct analysis *analysis = view->analysis;
  view_write_split_heading(analysis, view->screen, "Lines", analysis->measure);
  bool is_first = true;
  for (size_t i = 0; i < functions->count; i++) {
    const struct hot_spot *spot = &functions->items[i];
    struct hot_spots lines = lines_of(&view->lines, spot);
    if (spot->amount < view->least && lines.count == 0) {
      continue;
    }
    screen_end_line(view->screen);
    if (is_first && view->column_count > FIRST_PART_COLUMN) {
      write_part_names(view);
    }
    is_first = false;
    write_function_heading(view, spot);
    write_listing(view, profile_function(analysis->profile, spot->function)->file, lines);
  }
  view_write_omissions(analysis, view->screen, LEAST_SHARE);
}

bool lines_view_write(const struct analysis *analysis, struct screen *screen) {
  struct lines_view view = {
      .analysis = analysis,
      .screen = screen,
      .least = phrase_least_amount(analysis, analysis->measure, LEAST_SHARE_DIVISOR),
      .least_wait_us = phrase_least_amount(analysis, MEASURE_WALL, UINT_MAX) +
                       analysis->totals.elapsed_us / NOTABLE_DIVISOR,
  };
  struct hot_spots functions = {0};
  bool is_done = hot_spots_find(analysis, TOTALS_BY_FUNCTION, analysis->measure, &functions) &&
                 hot_spots_find(analysis, TOTALS_BY_LINE, analysis->measure, &view.lines);
  if (is_done) {
    choose_lines(&view);
    choose_columns(&view);
    write_functions(&view, &functions);
  }
  free(functions.items);
  free(view.lines.items);
  return is_done;
}
