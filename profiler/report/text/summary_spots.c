/* The summary's lists of functions and lines. */
#include "profiler/report/text/cause_phrases.h"
#include "profiler/report/text/parts.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/summary.h"
#include "profiler/report/text/views.h"

enum {
  NAME_COLUMN = 2,
  MOST_REMARK_BYTES = 30,
};

static const struct column function_columns[] = {
    {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
    {COLUMN_NUMBER, PHRASE_SHARE_WIDTH, false},
    {COLUMN_TEXT, 40, false},
    {COLUMN_PATH, 16, false},
    {COLUMN_REMARK, 60, false},
};

static const struct column line_columns[] = {
    {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
    {COLUMN_NUMBER, PHRASE_SHARE_WIDTH, true},
    {COLUMN_NUMBER, 0, true},
    {COLUMN_PATH, 18, false},
    {COLUMN_TEXT, 20, false},
    {COLUMN_REMARK, 36, false},
};

static const struct column call_columns[] = {
    {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
    {COLUMN_NUMBER, PHRASE_SHARE_WIDTH, false},
    {COLUMN_TEXT, 60, false},
    {COLUMN_REMARK, 60, false},
};

typedef void row_adder(struct table *table, const struct summary *summary,
                       const struct hot_spot *spot);

/* The user's code leads each list. Where a hotter row follows, a note says that it is not the
 * user's code. */
static void write_rows(const struct summary *summary, const struct hot_spots *all, size_t row_count,
                       struct table table, row_adder *add_row, struct screen *screen) {
  struct hot_spot items[SUMMARY_MAX_ROWS];
  memcpy(items, all->items, all->count * sizeof(*items));
  struct hot_spots spots = {.items = items, .count = all->count};
  hot_spots_keep(&spots, row_count);
  for (size_t i = 0; i < spots.count; i++) {
    if (i > 0 && items[i].amount > items[i - 1].amount) {
      buffer_add_text(table_note(&table, NAME_COLUMN, STYLE_FAINT), "not your code:");
    }
    add_row(&table, summary, &items[i]);
  }
  table_finish(&table, screen);
}

static void add_function(struct table *table, const struct summary *summary,
                         const struct hot_spot *spot) {
  const struct analysis *analysis = summary->analysis;
  phrase_amount_cells(table, analysis, analysis->measure, spot->amount, STYLE_PLAIN);
  phrase_function_cells(table, analysis, spot->function, spot->kind,
                        phrase_function_style(spot->kind));
  phrase_call(table_cell(table, STYLE_FAINT), analysis, spot);
}

static void add_place_cells(struct table *table, const struct analysis *analysis,
                            const struct hot_spot *spot, struct parts parts) {
  parts_add_largest(table_cell(table, STYLE_FAINT), parts);
  if (spot->kind == OWNER_COMPILED_TASK) {
    phrase_function_cells(table, analysis, spot->function, spot->kind, STYLE_PLAIN);
  } else {
    phrase_place(table_cell(table, STYLE_PLACE), analysis, spot->function, spot->line);
    phrase_source(table_cell(table, phrase_function_style(spot->kind)), analysis, spot->function,
                  spot->line);
  }
}

static void add_line_cells(struct table *table, const struct analysis *analysis,
                           const struct hot_spot *spot, struct parts parts) {
  add_place_cells(table, analysis, spot, parts);
  phrase_call_cell(table, analysis, spot);
}

/* What the line waited for stands under it, or beside it if that is short. */
static void add_waiting_line_cells(struct table *table, const struct summary *summary,
                                   const struct hot_spot *spot, struct parts parts) {
  struct buffer cause = {0};
  phrase_line_cause(&cause, summary->analysis, &summary->causes, spot);
  add_place_cells(table, summary->analysis, spot, parts);
  if (cause.size == 0) {
    phrase_call_cell(table, summary->analysis, spot);
  } else if (cause.size <= MOST_REMARK_BYTES) {
    buffer_add(table_firm_remark(table, NAME_COLUMN, STYLE_PLAIN), buffer_bytes(&cause));
  } else {
    table_cell(table, STYLE_PLAIN);
    buffer_add(table_aside(table, NAME_COLUMN, STYLE_PLAIN), buffer_bytes(&cause));
  }
  table->text.has_failed |= cause.has_failed;
  buffer_free(&cause);
}

static void add_line(struct table *table, const struct summary *summary,
                     const struct hot_spot *spot) {
  const struct analysis *analysis = summary->analysis;
  struct parts parts = parts_of(analysis->measure, &spot->amounts);
  phrase_amount_cells(table, analysis, analysis->measure, spot->amount, STYLE_PLAIN);
  if (analysis->measure == MEASURE_WALL && spot->amounts.waited_us > spot->amount / 2) {
    add_waiting_line_cells(table, summary, spot, parts);
  } else {
    add_line_cells(table, analysis, spot, parts);
  }
}

/* Several threads or tasks can wait on a line at once, so its time is no share of anything. */
static void add_wait(struct table *table, const struct summary *summary,
                     const struct hot_spot *spot) {
  phrase_time(table_cell(table, STYLE_PLAIN), summary->analysis, spot->amount);
  table_cell(table, STYLE_PLAIN);
  add_waiting_line_cells(table, summary, spot, parts_of_waiting(&spot->amounts));
}

static void add_holder(struct table *table, const struct summary *summary,
                       const struct hot_spot *spot) {
  phrase_amount_cells(table, summary->analysis, MEASURE_PEAK, spot->amount, STYLE_PLAIN);
  add_line_cells(table, summary->analysis, spot, parts_of(MEASURE_PEAK, &spot->amounts));
}

static void add_leak(struct table *table, const struct summary *summary,
                     const struct hot_spot *spot) {
  phrase_bytes(table_cell(table, STYLE_PLAIN), spot->amount);
  struct buffer *growth = table_cell(table, STYLE_WARNING);
  buffer_add_text(growth, "+");
  phrase_bytes(growth, spot->amounts.leak_bytes_per_s);
  buffer_add_text(growth, "/s");
  add_line_cells(table, summary->analysis, spot, (struct parts){0});
}

void summary_write_functions(const struct summary *summary, size_t row_count,
                             struct screen *screen) {
  const struct analysis *analysis = summary->analysis;
  view_write_heading(screen,
                     measure_is_threads_time(analysis->measure) ? "Hottest functions" : "Functions",
                     phrase_measure(analysis->measure));
  write_rows(summary, &summary->functions, row_count, TABLE_OF(function_columns), add_function,
             screen);
  if (summary->is_hottest_off_path) {
    const struct hot_spot *hottest = &summary->functions.items[0];
    struct buffer text = {0};
    phrase_function(&text, analysis, hottest->function, hottest->kind);
    buffer_add_text(&text, " is not on the critical path; --view=path shows what is.");
    screen_move_to(screen, 2);
    screen_paragraph(screen, STYLE_WARNING, &text);
  }
}

void summary_write_lines(const struct summary *summary, size_t row_count, struct screen *screen) {
  const struct analysis *analysis = summary->analysis;
  view_write_split_heading(analysis, screen,
                           measure_is_threads_time(analysis->measure) ? "Hottest lines" : "Lines",
                           analysis->measure);
  write_rows(summary, &summary->lines, row_count, TABLE_OF(line_columns), add_line, screen);
}

void summary_write_calls(const struct summary *summary, size_t row_count, struct screen *screen) {
  const struct analysis *analysis = summary->analysis;
  struct table table = TABLE_OF(call_columns);
  struct buffer remark = {0};
  buffer_add_text(&remark, "each with all that it calls");
  view_write_remarked_heading(screen, "Inside libraries", analysis->measure, &remark);
  struct library_calls calls = library_calls_best(summary->calls, row_count);
  for (size_t i = 0; i < calls.count; i++) {
    const struct library_call *call = &calls.items[i];
    phrase_amount_cells(&table, analysis, analysis->measure, call->amount, STYLE_PLAIN);
    phrase_callee(table_cell(&table, STYLE_PLAIN), analysis, call->function);
    struct buffer *text = table_cell(&table, STYLE_FAINT);
    if (call->caller != 0) {
      const struct profile_stack *caller = profile_stack(analysis->profile, call->caller);
      buffer_add_text(text, "from ");
      if (call->is_called_by_user) {
        phrase_place(text, analysis, caller->function, caller->line);
      } else {
        phrase_function(text, analysis, caller->function, OWNER_LIBRARY);
      }
    }
  }
  table_finish(&table, screen);
}

void summary_write_waits(const struct summary *summary, size_t row_count, struct screen *screen) {
  bool has_tasks = summary->analysis->sums.of[MEASURE_AWAIT] > 0;
  view_write_heading(screen, "Where it waited",
                     has_tasks ? "summed over threads and tasks" : "wall time");
  write_rows(summary, &summary->waits, row_count, TABLE_OF(line_columns), add_wait, screen);
}

void summary_write_holders(const struct summary *summary, size_t row_count, struct screen *screen) {
  view_write_split_heading(summary->analysis, screen, "Biggest holders", MEASURE_PEAK);
  write_rows(summary, &summary->holders, row_count, TABLE_OF(line_columns), add_holder, screen);
}

void summary_write_leaks(const struct summary *summary, size_t row_count, struct screen *screen) {
  view_write_heading(screen, "Likely leaks", phrase_measure(MEASURE_LIVE));
  write_rows(summary, &summary->leaks, row_count, TABLE_OF(line_columns), add_leak, screen);
}
