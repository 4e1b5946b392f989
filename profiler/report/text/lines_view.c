/* The source of each function that matters, with each line's amount and what that was made of. An
 * aside under a line tells of its waits and its memory. */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "profiler/report/text/cause_phrases.h"
#include "profiler/report/text/parts.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/views.h"

#define LEAST_SHARE "0.2%"

enum {
  LEAST_SHARE_DIVISOR = 500,
  NOTABLE_DIVISOR = 50,   /* Of the whole, for memory. */
  MOST_BRIDGED_LINES = 3, /* A gap of up to this many cold lines is shown, for context. */
  MOST_INDENTATION = 16,
  LEAST_PART_DIVISOR = 100, /* A part under its row's amount over this is left blank. */
  WIDTH_BESIDE_PARTS = 52,  /* The other columns, with enough source text to recognise a line. */
  SOURCE_COLUMN = 4,
};

static const struct column line_columns[] = {
    {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
    {COLUMN_NUMBER, PHRASE_SHARE_WIDTH, true},
    {COLUMN_NUMBER, 0, false},
    {COLUMN_NUMBER, 4, false},
    {COLUMN_TEXT, 26, false},
    {COLUMN_REMARK, 36, false},
};

static const struct column function_columns[] = {
    {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
    {COLUMN_NUMBER, PHRASE_SHARE_WIDTH, true},
    {COLUMN_NUMBER, 0, false},
    {COLUMN_TEXT, 17, false},
    {COLUMN_PATH, 13, false},
};

struct lines_view {
  const struct analysis *analysis;
  struct screen *screen;
  uint64_t least;
  uint64_t least_wait_us;
  struct hot_spots lines; /* Those that are shown, by function and line. */
  struct line_causes causes;
  /* The parts share a cell, to stand close. One that is not shown has no width. */
  int part_widths[PARTS_MAX_COUNT];
  bool is_narrow; /* An aside gives the parts instead. */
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
    if (amount >= PHRASE_NOTABLE_BYTES &&
        amount >= phrase_least_amount(view->analysis, measure, NOTABLE_DIVISOR)) {
      return true;
    }
  }
  return false;
}

/* With the default metric a line is also shown for its waits or its memory. With any other metric,
 * only for its amount. */
static bool is_shown(const struct lines_view *view, const struct hot_spot *line) {
  if (line->line == 0 || line->kind == OWNER_IMPORT) {
    return false;
  }
  bool waits = line->amounts.waited_us >= view->least_wait_us &&
               (!line->is_background ||
                line_causes_contended_us(&view->causes, line) >= view->least_wait_us);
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

static void choose_parts(struct lines_view *view) {
  struct parts parts = parts_of(view->analysis->measure, &view->analysis->sums);
  size_t width = WIDTH_BESIDE_PARTS;
  for (size_t i = 0; i < parts.count; i++) {
    if (parts.items[i].amount >= view->least) {
      size_t size = strlen(parts.items[i].name);
      view->part_widths[i] = size > PHRASE_SHARE_WIDTH ? (int)size : PHRASE_SHARE_WIDTH;
      width += (size_t)view->part_widths[i] + 1;
    }
  }
  view->is_narrow = width > view->screen->columns;
}

/* Adds the shares of the parts, or with `gives_names` their names. */
static void add_parts(const struct lines_view *view, struct buffer *text, struct parts parts,
                      bool gives_names) {
  const char *separator = "";
  for (size_t i = 0; i < parts.count && !view->is_narrow; i++) {
    int width = view->part_widths[i];
    if (width == 0) {
      continue;
    }
    buffer_add_text(text, separator);
    separator = " ";
    if (gives_names) {
      buffer_format(text, "%*s", width, parts.items[i].name);
    } else if (parts.items[i].amount > parts.sum / LEAST_PART_DIVISOR) {
      buffer_format(text, "%*.0f%%", width - 1,
                    without_tie(100 * (double)parts.items[i].amount / (double)parts.sum));
    } else {
      buffer_add_repeated(text, ' ', (size_t)width);
    }
  }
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
  struct amounts none = {0};
  add_parts(view, table_cell(table, STYLE_FAINT),
            parts_of(analysis->measure, has_amount ? &spot->amounts : &none), false);
}

static struct hot_spots lines_of(const struct hot_spots *lines, const struct hot_spot *function) {
  struct hot_spots own = {0};
  bool has_lines = function->kind != OWNER_IMPORT && function->kind != OWNER_COMPILED_TASK;
  for (size_t i = 0; i < lines->count && has_lines; i++) {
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

static void add_asides(const struct lines_view *view, struct table *table,
                       const struct hot_spot *line) {
  const struct analysis *analysis = view->analysis;
  if (view->is_narrow && line->amount >= view->least) {
    parts_add_split(table_aside(table, SOURCE_COLUMN, STYLE_FAINT), analysis->measure,
                    &line->amounts);
  }
  if (analysis->measure == MEASURE_WALL && line->amounts.waited_us >= view->least_wait_us) {
    phrase_line_cause(table_aside(table, SOURCE_COLUMN, STYLE_FAINT), analysis, &view->causes,
                      line);
  } else if (analysis->measure == MEASURE_CPU) {
    phrase_line_waits(table_aside(table, SOURCE_COLUMN, STYLE_FAINT), analysis, &view->causes, line,
                      view->least_wait_us);
  }
  parts_add_guess(table_aside(table, SOURCE_COLUMN, STYLE_FAINT), analysis->measure,
                  &line->amounts);
  if (has_notable_memory(view, line)) {
    parts_add_memory(table_aside(table, SOURCE_COLUMN, STYLE_FAINT), &line->amounts);
  }
  parts_add_leak(table_aside(table, SOURCE_COLUMN, STYLE_WARNING), &line->amounts);
}

static void write_listing(const struct lines_view *view, uint32_t file, struct hot_spots lines) {
  struct listing listing = {
      .table = TABLE_OF(line_columns),
      .file = file,
      .margin = shared_indentation(view->analysis->profile, file, lines),
  };
  for (size_t i = 0; i < lines.count; i++) {
    const struct hot_spot *spot = &lines.items[i];
    bridge_gap(view, &listing, spot->line);
    add_amount_cells(view, &listing.table, spot, STYLE_PLAIN);
    add_source_cells(view, &listing, spot->line, STYLE_PLAIN);
    phrase_call_cell(&listing.table, view->analysis, spot);
    add_asides(view, &listing.table, spot);
    listing.last_line = spot->line;
  }
  table_finish(&listing.table, view->screen);
}

static void write_function_heading(const struct lines_view *view, const struct hot_spot *spot,
                                   bool is_first) {
  const struct analysis *analysis = view->analysis;
  struct table table = TABLE_OF(function_columns);
  struct parts parts = parts_of(analysis->measure, &analysis->sums);
  if (is_first && parts.sum > 0 && !view->is_narrow) {
    table_cell(&table, STYLE_PLAIN);
    table_cell(&table, STYLE_PLAIN);
    add_parts(view, table_cell(&table, STYLE_FAINT), parts, true);
    table_cell(&table, STYLE_PLAIN);
    table_cell(&table, STYLE_PLAIN);
  }
  add_amount_cells(view, &table, spot, STYLE_STRONG);
  phrase_function_cells(&table, analysis, spot->function, spot->kind, STYLE_STRONG);
  table_finish(&table, view->screen);
}

static void write_functions(const struct lines_view *view, const struct hot_spots *functions) {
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
    write_function_heading(view, spot, is_first);
    is_first = false;
    write_listing(view, profile_function(analysis->profile, spot->function)->file, lines);
  }
  view_write_omissions(analysis, view->screen, LEAST_SHARE);
}

bool lines_view_write(const struct analysis *analysis, struct screen *screen) {
  struct lines_view view = {
      .analysis = analysis,
      .screen = screen,
      .least = phrase_least_amount(analysis, analysis->measure, LEAST_SHARE_DIVISOR),
      .least_wait_us = phrase_least_wait_us(analysis),
  };
  struct hot_spots functions = {0};
  bool is_done = hot_spots_find_line_sums(analysis, analysis->measure, &functions) &&
                 hot_spots_find(analysis, TOTALS_BY_LINE, analysis->measure, &view.lines) &&
                 line_causes_find(analysis, CAUSES_MERGED, &view.causes);
  if (is_done) {
    choose_lines(&view);
    choose_parts(&view);
    write_functions(&view, &functions);
  }
  free(functions.items);
  free(view.lines.items);
  line_causes_free(&view.causes);
  return is_done;
}
