/* The lines of the critical path, in the order in which the run reached them. */
#include <stdlib.h>

#include "profiler/report/analysis/wait_wording.h"
#include "profiler/report/prediction/path_rows.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/views.h"

enum {
  LEAST_SHARE_DIVISOR = 100,
  WHO_COLUMN = 2,
};

static const struct column columns[] = {
    {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
    {COLUMN_NUMBER, PHRASE_SHARE_WIDTH, false},
    {COLUMN_PATH, 18, false},
    {COLUMN_TEXT, 20, false},
};

static enum path_part largest_part(const struct path_row *row) {
  enum path_part largest = PATH_RUNNING;
  for (enum path_part part = 0; part < PATH_PART_COUNT; part++) {
    largest = row->parts_us[part] > row->parts_us[largest] ? part : largest;
  }
  return largest;
}

static void add_who(struct buffer *text, const struct analysis *analysis,
                    const struct path_row *row) {
  const struct profile_process *process = profile_process(analysis->profile, row->process);
  const struct process_role *role = &analysis->roles.processes[row->process];
  bool is_main_thread = row->thread == 0 || row->thread == process->first_thread;
  if (!row->has_other_threads) {
    const struct wait_party party = {
        .pid = process->pid, .process = row->process, .thread = row->thread};
    word_party(text, analysis, role->is_main ? process->first_thread : 0, &party);
  } else if (role->is_main) {
    buffer_add_text(text, is_main_thread ? "the main thread and others" : "several threads");
  } else {
    buffer_add_text(text, "several workers");
  }
}

static void add_doing(struct buffer *text, const struct analysis *analysis,
                      const struct path_row *row) {
  static const char *const verbs[PATH_PART_COUNT] = {
      [PATH_RUNNING] = " ran",
      [PATH_CORE_WAIT] = " ran, but mostly waited for a core",
      [PATH_GIL_WAIT] = " waited for the GIL",
      [PATH_BLOCKED] = " waited",
      [PATH_HANDOVER] = " took this long to wake",
  };
  enum path_part part = largest_part(row);
  buffer_add_text(text, row->thread == 0 ? " ran" : verbs[part]);
  if (part == PATH_BLOCKED && row->wait != NULL) {
    buffer_add_text(text, " ");
    word_wait(text, analysis, row->wait);
  }
}

static void add_row(struct table *table, const struct analysis *analysis,
                    const struct path_row *row) {
  phrase_time(table_cell(table, STYLE_PLAIN), analysis, row->time_us);
  phrase_share(table_cell(table, STYLE_PLAIN), row->time_us, analysis->totals.elapsed_us);
  if (row->function == 0) {
    buffer_add_text(table_cell(table, STYLE_FAINT), "not recorded");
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
  struct buffer *text = table_aside(table, WHO_COLUMN, STYLE_FAINT);
  buffer_add_text(text, "from ");
  phrase_time(text, analysis, row->first_us + analysis->profile->selection.from_us);
  buffer_add_text(text, ", ");
  add_who(text, analysis, row);
  add_doing(text, analysis, row);
}

static void write_rows(const struct analysis *analysis, const struct path_rows *rows,
                       struct screen *screen) {
  struct table table = TABLE_OF(columns);
  uint64_t rest_us = 0;
  view_write_heading(screen, "Critical path", "wall time, in order");
  for (size_t i = 0; i < rows->count; i++) {
    if (rows->items[i].time_us >= analysis->totals.elapsed_us / LEAST_SHARE_DIVISOR) {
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
  if (analysis->profile->waits.count == 0 && analysis->profile->thread_count > 1) {
    screen_sentence(
        screen, STYLE_WARNING,
        "The profile does not say who ended any wait, so the path stays with the waiter.");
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
