#include "profiler/report/live/live_view.h"

#include <inttypes.h>
#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/report/live/ranking.h"
#include "profiler/report/text/hangs_view.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/table.h"
#include "profiler/report/text/views.h"
#include "profiler/system/clock.h"

enum {
  RATE_WIDTH = 5,
  FRAME_ROWS = 6, /* Each list has a blank line, a heading and the names of its columns. */
  LEAST_LIST_ROWS = 2,
};

static const struct column process_columns[] = {
    {.kind = COLUMN_NUMBER, .least_width = RATE_WIDTH},
    {.kind = COLUMN_NUMBER, .least_width = PHRASE_TIME_WIDTH},
    {.kind = COLUMN_NUMBER, .is_optional = true},
    {.kind = COLUMN_NUMBER, .is_optional = true},
    {.kind = COLUMN_NUMBER, .is_optional = true},
    {.kind = COLUMN_TEXT, .least_width = 14},
    {.kind = COLUMN_TEXT, .least_width = 12},
    {.kind = COLUMN_PATH, .least_width = 12},
};

static const struct column code_columns[] = {
    {.kind = COLUMN_NUMBER, .least_width = RATE_WIDTH},
    {.kind = COLUMN_NUMBER, .least_width = PHRASE_TIME_WIDTH},
    {.kind = COLUMN_TEXT, .least_width = 24},
    {.kind = COLUMN_PATH, .least_width = 16},
};

static double per_span(const struct live_view *view, uint64_t amount) {
  return (double)amount / (double)live_view_span_us(view);
}

static uint64_t resident_bytes(const struct profile *profile) {
  uint64_t sum = 0;
  for (size_t i = 0; i < profile->run_count; i++) {
    sum += memory_series_at(&profile->runs[i].memory.resident, profile->runs[i].end_unix_us);
  }
  return sum;
}

static void write_title(const struct live_view *view, uint64_t recent_cpu_us,
                        struct screen *screen) {
  const struct analysis *analysis = view->analysis;
  struct buffer text = {0};
  buffer_format(&text, "profpython: %.1f cores busy now, ",
                without_tie(per_span(view, recent_cpu_us)));
  phrase_time(&text, analysis, analysis->totals.elapsed_us);
  buffer_add_text(&text, " wall, ");
  phrase_time(&text, analysis, analysis->totals.time.cpu_us);
  buffer_add_text(&text, " CPU");
  if (resident_bytes(analysis->profile) > 0 &&
      analysis->options->process == PROFILE_ALL_PROCESSES) {
    buffer_add_text(&text, ", ");
    phrase_bytes(&text, resident_bytes(analysis->profile));
    buffer_add_text(&text, " resident");
  }
  screen_paragraph(screen, STYLE_STRONG, &text);
}

static void add_titles(struct table *table, const char *const *titles) {
  for (size_t i = 0; i < table->column_count; i++) {
    buffer_add_text(table_cell(table, STYLE_FAINT), titles[i]);
  }
}

/* Time is a share of one core, as in top. */
static void add_amounts(struct table *table, const struct live_view *view,
                        enum report_metric metric, const struct ranked_row *row) {
  bool is_in_bytes = measure_is_in_bytes(report_metric_measure(metric));
  struct buffer *rate = table_cell(table, row->recent > 0 ? STYLE_PLAIN : STYLE_FAINT);
  if (!is_in_bytes) {
    buffer_format(rate, "%.0f%%", without_tie(100 * per_span(view, row->recent)));
    phrase_time(table_cell(table, STYLE_PLAIN), view->analysis, row->total);
    return;
  }
  if (metric_accumulates(metric)) {
    double bytes_per_s = per_span(view, row->recent) * US_PER_S;
    phrase_bytes(rate, bytes_per_s < (double)INT64_MAX ? (uint64_t)bytes_per_s : INT64_MAX);
    buffer_add_text(rate, "/s");
  }
  phrase_bytes(table_cell(table, STYLE_PLAIN), row->total);
}

static void add_code(struct table *table, const struct analysis *analysis,
                     const struct live_totals_entry *entry, uint32_t line) {
  phrase_function(table_cell(table, phrase_function_style(entry->kind)), analysis, entry->function,
                  entry->kind);
  struct buffer *place = table_cell(table, STYLE_PLACE);
  if (entry->kind != OWNER_IMPORT) {
    phrase_place(place, analysis, entry->function, line);
  }
}

/* A word for the state of the process, or NULL if its current line is shown instead. */
static const char *state_of(const struct analysis *analysis, const struct ranked_row *row) {
  const struct profile_process *process = profile_process(analysis->profile, row->entry->process);
  if (process->kind != PROCESS_KIND_PROFILED) {
    return PHRASE_NOT_PROFILED;
  }
  if (process->has_ended) {
    return "ended";
  }
  if (row->place == NULL) {
    return "";
  }
  return row->place->is_idle ? "idle" : NULL;
}

static void add_process(struct table *table, const struct live_view *view,
                        const struct ranked_row *row) {
  const struct analysis *analysis = view->analysis;
  uint32_t id = row->entry->process;
  const struct profile_process *process = profile_process(analysis->profile, id);
  add_amounts(table, view, REPORT_METRIC_CPU, row);
  uint64_t resident = memory_series_at(&process->memory.resident, process->end_unix_us);
  struct buffer *memory = table_cell(table, STYLE_PLAIN);
  if (resident > 0 && !process->has_ended) {
    phrase_bytes(memory, resident);
  }
  buffer_format(table_cell(table, STYLE_PLAIN), "%" PRIu32,
                profile_shown_id(view->analysis->profile, id));
  struct buffer *pid = table_cell(table, STYLE_FAINT);
  if (process->kind != PROCESS_KIND_UNSEEN) {
    buffer_format(pid, "%" PRIu32, process->pid);
  }
  buffer_add(table_cell(table, STYLE_PLAIN),
             roles_name(&analysis->roles, analysis->roles.processes[id].role));
  const char *state = state_of(analysis, row);
  if (state != NULL) {
    buffer_add_text(table_cell(table, STYLE_FAINT), state);
    table_cell(table, STYLE_PLAIN);
  } else {
    add_code(table, analysis, row->place, row->place->line);
  }
}

static void write_processes(const struct live_view *view, const struct ranking *ranking,
                            size_t count, struct screen *screen) {
  struct buffer note = {0};
  if (count < ranking->count) {
    buffer_format(&note, "%zu of %zu, ", count, ranking->count);
  }
  buffer_format(&note, "CPU time; now is the last %.0f s",
                without_tie((double)live_view_span_us(view) / US_PER_S));
  view_write_heading(screen, "Processes", buffer_bytes(&note).data);
  buffer_free(&note);
  struct table table = TABLE_OF(process_columns);
  add_titles(&table, (const char *[]){"now", "total", "memory", "id", "pid", "role", "now in", ""});
  for (size_t i = 0; i < count; i++) {
    add_process(&table, view, &ranking->rows[i]);
  }
  table_finish(&table, screen);
}

static void write_code(const struct live_view *view, const struct ranking *ranking, size_t count,
                       struct screen *screen) {
  view_write_heading(screen, view->shows_lines ? "Hottest lines" : "Hottest functions",
                     view->metric == REPORT_METRIC_LIVE
                         ? "memory held now"
                         : phrase_measure(report_metric_measure(view->metric)));
  struct table table = TABLE_OF(code_columns);
  add_titles(&table,
             (const char *[]){metric_accumulates(view->metric) ? "now" : "", "total", "", ""});
  for (size_t i = 0; i < count; i++) {
    add_amounts(&table, view, view->metric, &ranking->rows[i]);
    const struct live_totals_entry *entry = ranking->rows[i].entry;
    if (view->shows_lines && entry->line != 0) {
      phrase_source(table_cell(&table, STYLE_PLAIN), view->analysis, entry->function, entry->line);
      phrase_place(table_cell(&table, STYLE_PLACE), view->analysis, entry->function, entry->line);
    } else {
      add_code(&table, view->analysis, entry, 0);
    }
  }
  table_finish(&table, screen);
}

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

/* Each list gets half of the rows, and what the other does not need. */
static void write_lists(const struct live_view *view, const struct ranking *processes,
                        const struct ranking *code, struct screen *screen) {
  size_t taken = screen->line_count + FRAME_ROWS;
  size_t least = (size_t)2 * LEAST_LIST_ROWS;
  size_t room = view->rows > taken + least ? view->rows - taken : least;
  size_t process_count = smaller(processes->count, room - smaller(code->count, room / 2));
  write_processes(view, processes, process_count, screen);
  write_code(view, code, smaller(code->count, room - process_count), screen);
}

static bool write_stacks(struct live_view *view, struct screen *screen) {
  struct buffer text = {0};
  struct screen whole = {
      .output = &text, .columns = screen->columns, .has_color = screen->has_color};
  bool is_done = stacks_view_write(view->analysis, &whole) && !text.has_failed;
  size_t room = view->rows > screen->line_count + 1 ? view->rows - screen->line_count : 2;
  room = view->can_scroll ? smaller(room, whole.line_count) : whole.line_count;
  view->skipped_rows = smaller(view->skipped_rows, whole.line_count - room);
  size_t end = view->skipped_rows + room;
  size_t shown_end = end < whole.line_count ? end - 1 : end;
  struct record_bytes rest = buffer_bytes(&text);
  for (size_t row = 0; row < shown_end; row++) {
    struct record_bytes line = bytes_take_part(&rest, "\n");
    if (row >= view->skipped_rows) {
      buffer_add(screen->output, line);
      screen_end_line(screen);
    }
  }
  buffer_free(&text);
  if (shown_end < whole.line_count) {
    buffer_format(&text, "… %zu more rows", whole.line_count - shown_end);
    screen_paragraph(screen, STYLE_FAINT, &text);
  }
  return is_done;
}

bool live_view_write(struct live_view *view, struct buffer *output) {
  struct screen screen = {.output = output,
                          .columns = view->columns,
                          .has_color = view->analysis->options->wants_color};
  struct ranking processes;
  struct ranking code = {0};
  bool is_done = ranking_of_processes(view, &processes) && ranking_of_code(view, &code);
  if (is_done) {
    write_title(view, processes.recent, &screen);
  }
  if (is_done && view->shows_stacks) {
    is_done = write_stacks(view, &screen);
  } else if (is_done) {
    size_t taken = screen.line_count + FRAME_ROWS + (size_t)2 * LEAST_LIST_ROWS;
    is_done = hangs_view_write(view->analysis, view->rows - smaller(taken, view->rows), &screen);
    write_lists(view, &processes, &code, &screen);
  }
  free(processes.rows);
  free(code.rows);
  return is_done && !output->has_failed;
}
