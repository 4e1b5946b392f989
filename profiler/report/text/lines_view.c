/* The source of each hot function, with the time of each line. */
#include <inttypes.h>
#include <stdlib.h>

#include "profiler/report/text/phrases.h"
#include "profiler/report/text/table.h"
#include "profiler/report/text/views.h"

#define LEAST_SHARE "0.2%"

enum {
  LEAST_SHARE_DIVISOR = 500,
  MOST_BRIDGED_LINES = 3, /* A gap of up to this many cold lines is shown, for context. */
  MOST_INDENTATION = 16,
};

static const struct column columns[] = {
    {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
    {COLUMN_NUMBER, PHRASE_SHARE_WIDTH, true},
    {COLUMN_NUMBER, 4, false},
    {COLUMN_TEXT, 28, false},
    {COLUMN_REMARK, 40, false},
};

struct listing {
  const struct analysis *analysis;
  struct table table;
  uint32_t file;
  size_t margin;      /* The indentation that all its hot lines share. */
  uint32_t last_line; /* 0 before the first. */
};

static int compare_by_place(const void *left, const void *right) {
  const struct hot_spot *a = left;
  const struct hot_spot *b = right;
  if (a->function != b->function) {
    return a->function < b->function ? -1 : 1;
  }
  return (a->line > b->line) - (a->line < b->line);
}

static void keep_hot_lines_by_place(struct hot_spots *lines, uint64_t least_us) {
  size_t count = 0;
  for (size_t i = 0; i < lines->count; i++) {
    const struct hot_spot *line = &lines->items[i];
    if (line->amount >= least_us && line->line != 0 && line->kind != OWNER_IMPORT) {
      lines->items[count++] = *line;
    }
  }
  lines->count = count;
  if (count > 0) {
    qsort(lines->items, count, sizeof(*lines->items), compare_by_place);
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

static void add_source_cells(struct listing *listing, uint32_t line, enum style style) {
  struct record_bytes source = profile_source_line(listing->analysis->profile, listing->file, line);
  size_t indentation = phrase_take_indentation(&source);
  indentation = indentation > listing->margin ? indentation - listing->margin : 0;
  buffer_format(table_cell(&listing->table, STYLE_PLACE), "%" PRIu32, line);
  struct buffer *text = table_cell(&listing->table, style);
  buffer_add_repeated(text, ' ', indentation < MOST_INDENTATION ? indentation : MOST_INDENTATION);
  buffer_add(text, source);
}

static void bridge_gap(struct listing *listing, uint32_t next_line) {
  if (listing->last_line == 0 || next_line - listing->last_line > MOST_BRIDGED_LINES + 1) {
    return;
  }
  for (uint32_t line = listing->last_line + 1; line > listing->last_line && line < next_line;
       line++) {
    if (profile_source_line(listing->analysis->profile, listing->file, line).size > 0) {
      table_cell(&listing->table, STYLE_PLAIN);
      table_cell(&listing->table, STYLE_PLAIN);
      add_source_cells(listing, line, STYLE_FAINT);
      table_cell(&listing->table, STYLE_PLAIN);
    }
  }
}

static void write_listing(const struct analysis *analysis, uint32_t file, struct hot_spots lines,
                          struct screen *screen) {
  struct listing listing = {
      .analysis = analysis,
      .table = TABLE_OF(columns),
      .file = file,
      .margin = shared_indentation(analysis->profile, file, lines),
  };
  for (size_t i = 0; i < lines.count; i++) {
    const struct hot_spot *spot = &lines.items[i];
    bridge_gap(&listing, spot->line);
    phrase_time(table_cell(&listing.table, STYLE_PLAIN), analysis, spot->amount);
    phrase_share(table_cell(&listing.table, STYLE_PLAIN), spot->amount, analysis->whole);
    add_source_cells(&listing, spot->line, STYLE_PLAIN);
    phrase_call(table_cell(&listing.table, STYLE_FAINT), analysis, spot);
    listing.last_line = spot->line;
  }
  table_finish(&listing.table, screen);
}

static void write_function_heading(const struct analysis *analysis, const struct hot_spot *spot,
                                   struct screen *screen) {
  static const struct column heading_columns[] = {
      {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
      {COLUMN_NUMBER, PHRASE_SHARE_WIDTH, true},
      {COLUMN_TEXT, 17, false},
      {COLUMN_PATH, 15, false},
  };
  struct table table = TABLE_OF(heading_columns);
  phrase_time(table_cell(&table, STYLE_STRONG), analysis, spot->amount);
  phrase_share(table_cell(&table, STYLE_STRONG), spot->amount, analysis->whole);
  phrase_function(table_cell(&table, STYLE_STRONG), analysis, spot->function, spot->kind);
  struct buffer *place = table_cell(&table, STYLE_PLACE);
  if (spot->kind != OWNER_IMPORT) {
    phrase_place(place, analysis, spot->function, 0);
  }
  table_finish(&table, screen);
}

static void write_functions(const struct analysis *analysis, const struct hot_spots *functions,
                            struct hot_spots *lines, struct screen *screen) {
  uint64_t least_us = phrase_least_time_us(analysis, LEAST_SHARE_DIVISOR);
  keep_hot_lines_by_place(lines, least_us);
  view_write_heading(screen, "Lines", phrase_metric(analysis));
  for (size_t i = 0; i < functions->count; i++) {
    const struct hot_spot *spot = &functions->items[i];
    if (spot->amount >= least_us) {
      screen_end_line(screen);
      write_function_heading(analysis, spot, screen);
      write_listing(analysis, profile_function(analysis->profile, spot->function)->file,
                    lines_of(lines, spot), screen);
    }
  }
  view_write_omissions(analysis, screen, LEAST_SHARE);
}

bool lines_view_write(const struct analysis *analysis, struct screen *screen) {
  struct hot_spots functions = {0};
  struct hot_spots lines = {0};
  enum measure metric = analysis->measure;
  bool is_done = hot_spots_find(analysis, TOTALS_BY_FUNCTION, metric, &functions) &&
                 hot_spots_find(analysis, TOTALS_BY_LINE, metric, &lines);
  if (is_done) {
    write_functions(analysis, &functions, &lines, screen);
  }
  free(functions.items);
  free(lines.items);
  return is_done;
}
