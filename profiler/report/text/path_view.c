/* The lines of the critical path, in the order in which the run reached them. */
#include <stdlib.h>

#include "profiler/report/text/path_phrases.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/views.h"

enum {
  WHO_COLUMN = 2,
};

static const struct column columns[] = {
    {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
    {COLUMN_NUMBER, PHRASE_SHARE_WIDTH, false},
    {COLUMN_PATH, 18, false},
    {COLUMN_TEXT, 20, false},
};

static void add_row(struct table *table, const struct analysis *analysis,
                    const struct path_row *row) {
  phrase_time(table_cell(table, STYLE_PLAIN), analysis, row->time_us);
  phrase_share(table_cell(table, STYLE_PLAIN), row->time_us, analysis->totals.elapsed_us);
  if (row->function == 0) {
    buffer_add_text(table_cell(table, STYLE_FAINT), RECORD_NAME_NOT_SAMPLED);
    table_cell(table, STYLE_PLAIN);
    return;
  }
  if (row->line == 0 || row->kind == OWNER_IMPORT) {
    phrase_function(table_cell(table, STYLE_PLAIN), analysis, row->function, row->kind);
    phrase_function_place(table_cell(table, STYLE_PLACE), analysis, row->function, row->kind);
  } else {
    phrase_place(table_cell(table, STYLE_PLACE), analysis, row->function, row->line);
    phrase_source(table_cell(table, phrase_function_style(row->kind)), analysis, row->function,
                  row->line);
  }
  phrase_path_row(table_aside(table, WHO_COLUMN, STYLE_FAINT), analysis, row);
}

static void write_rows(const struct analysis *analysis, const struct path_rows *rows,
                       struct screen *screen) {
  struct table table = TABLE_OF(columns);
  uint64_t rest_us = 0;
  view_write_heading(screen, "Critical path", "wall time, in order");
  for (size_t i = 0; i < rows->count; i++) {
    if (path_row_is_listed(analysis, &rows->items[i])) {
      add_row(&table, analysis, &rows->items[i]);
    } else {
      rest_us += rows->items[i].time_us;
    }
  }
  if (rest_us > 0) {
    phrase_time(table_cell(&table, STYLE_FAINT), analysis, rest_us);
    phrase_share(table_cell(&table, STYLE_FAINT), rest_us, analysis->totals.elapsed_us);
    buffer_add_text(table_cell(&table, STYLE_FAINT), "lines under 1%");
    table_cell(&table, STYLE_PLAIN);
  }
  table_finish(&table, screen);
  screen_end_line(screen);
  view_write_warnings(analysis, screen);
  if (analysis->profile->waits.count + analysis->profile->tasks.count == 0 &&
      analysis->profile->thread_count > 1) {
    screen_sentence(
        screen, STYLE_WARNING,
        "The profile does not say who ended any wait, so the path is a guess from its samples.");
  }
  screen_sentence(screen, STYLE_FAINT,
                  "These lines decided the elapsed time. --what-if=FUNCTION:2x predicts what a "
                  "faster function would save.");
}

bool path_view_write(const struct analysis *analysis, struct screen *screen) {
  struct path_rows rows;
  bool is_done = path_rows_find(analysis, TOTALS_BY_LINE, &rows);
  if (is_done) {
    write_rows(analysis, &rows, screen);
  }
  free(rows.items);
  return is_done;
}
