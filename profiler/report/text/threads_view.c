/* The threads that took most, each with the ids that --thread takes and its hottest function. */
#include <inttypes.h>
#include <stdlib.h>

#include "profiler/report/text/phrases.h"
#include "profiler/report/text/views.h"

enum {
  MOST_ROWS = 100
};

static const struct column columns[] = {
    {COLUMN_NUMBER, 3, false},
    {COLUMN_NUMBER, 0, true},
    {COLUMN_NUMBER, 0, true},
    {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
    {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
    {COLUMN_TEXT, 24, false},
    {COLUMN_TEXT, 16, true},
};

struct thread_row {
  uint32_t id;
  struct time_spent time;
  uint64_t amount; /* By which it is ranked. */
};

static enum report_metric metric_of(const struct analysis *analysis) {
  return analysis->measure == MEASURE_WALL ? REPORT_METRIC_WALL : REPORT_METRIC_CPU;
}

static int compare_rows(const void *left, const void *right) {
  const struct thread_row *a = left;
  const struct thread_row *b = right;
  if (a->amount != b->amount) {
    return a->amount > b->amount ? -1 : 1;
  }
  return (a->id > b->id) - (a->id < b->id);
}

static size_t find_rows(const struct analysis *analysis, struct thread_row *rows) {
  size_t count = 0;
  for (uint32_t id = 1; id <= analysis->profile->thread_count; id++) {
    const struct profile_thread *thread = profile_thread(analysis->profile, id);
    struct thread_row row = {.id = id};
    for (size_t i = 0; i < thread->sample_count; i++) {
      if (thread->samples[i].stack != 0) {
        time_spent_add(&row.time, thread->samples[i].time);
      }
    }
    row.amount = report_metric_us(metric_of(analysis), row.time);
    if (analysis_counts_stacks(analysis, thread->process) &&
        row.time.cpu_us + row.time.wall_us > 0) {
      rows[count++] = row;
    }
  }
  qsort(rows, count, sizeof(*rows), compare_rows);
  return count;
}

/* `sums` has a zero for each function, and is left so. */
static void add_hottest_function(struct buffer *text, const struct analysis *analysis,
                                 const struct profile_thread *thread, uint64_t *sums) {
  const struct credit *credits =
      analysis->by_mode[analysis_credit_mode(analysis, thread->process)].credits;
  struct hot_spot best = {0};
  for (size_t i = 0; i < thread->sample_count; i++) {
    if (thread->samples[i].stack != 0) {
      struct hot_spot spot =
          hot_spot_of(analysis, TOTALS_BY_FUNCTION, &credits[thread->samples[i].stack]);
      sums[spot.function] += report_metric_us(metric_of(analysis), thread->samples[i].time);
      spot.amount = sums[spot.function];
      best = spot.amount > best.amount ? spot : best;
    }
  }
  memset(sums, 0, ((size_t)analysis->profile->functions.count + 1) * sizeof(*sums));
  if (best.amount > 0) {
    phrase_function(text, analysis, best.function, best.kind);
  }
}

static void add_row(struct table *table, const struct analysis *analysis,
                    const struct thread_row *row, uint64_t *sums) {
  const struct profile_thread *thread = profile_thread(analysis->profile, row->id);
  buffer_format(table_cell(table, STYLE_PLAIN), "%" PRIu32, row->id);
  buffer_format(table_cell(table, STYLE_FAINT), "%" PRIu32, thread->native_id);
  buffer_format(table_cell(table, STYLE_FAINT), "%" PRIu32, thread->process);
  phrase_time(table_cell(table, STYLE_PLAIN), analysis, row->time.cpu_us);
  phrase_time(table_cell(table, STYLE_PLAIN), analysis, row->time.wall_us);
  buffer_add(table_cell(table, STYLE_STRONG), profile_thread_name(analysis->profile, row->id));
  add_hottest_function(table_cell(table, STYLE_PLAIN), analysis, thread, sums);
}

static void write_rows(const struct analysis *analysis, const struct thread_row *rows, size_t count,
                       uint64_t *sums, struct screen *screen) {
  static const char *const headings[] = {"id",   "tid",  "process",  "CPU",
                                         "wall", "name", "mostly in"};
  struct table table = TABLE_OF(columns);
  for (size_t i = 0; i < table.column_count; i++) {
    buffer_add_text(table_cell(&table, STYLE_FAINT), headings[i]);
  }
  for (size_t i = 0; i < count && i < MOST_ROWS; i++) {
    add_row(&table, analysis, &rows[i], sums);
  }
  screen_end_line(screen);
  table_finish(&table, screen);
  screen_end_line(screen);
  view_write_warnings(analysis, screen);
  struct buffer text = {0};
  if (count > MOST_ROWS) {
    buffer_format(&text, "%zu more took less. ", count - MOST_ROWS);
  }
  buffer_add_text(&text, "--thread=NAME, or an id, narrows any view.");
  screen_paragraph(screen, STYLE_FAINT, &text);
}

bool threads_view_write(const struct analysis *analysis, struct screen *screen) {
  struct thread_row *rows = calloc((size_t)analysis->profile->thread_count + 1, sizeof(*rows));
  uint64_t *sums = calloc((size_t)analysis->profile->functions.count + 1, sizeof(*sums));
  bool has_memory = rows != NULL && sums != NULL;
  if (has_memory) {
    write_rows(analysis, rows, find_rows(analysis, rows), sums, screen);
  }
  free(rows);
  free(sums);
  return has_memory;
}
