#include "profiler/report/text/labels_view.h"

#include <limits.h>
#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/report/analysis/label_lines.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/table.h"
#include "profiler/report/text/views.h"

enum {
  NAME_COLUMN = 2,
  LEAST_NAME_WIDTH = 34,
  NAME_PERCENT = 38, /* What the name is sure to get of a wide screen. */
};

static const struct column columns[] = {
    {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
    {COLUMN_NUMBER, 0, true},
    {COLUMN_TEXT, LEAST_NAME_WIDTH, false},
    {COLUMN_PATH, 22, false},
    {COLUMN_REMARK, 22, false},
};

static enum label_list list_of(enum label_kind kind) {
  switch (kind) {
    case LABEL_KIND_OWN:
      return LABEL_LIST_OWN;
    case LABEL_KIND_REQUEST:
      return LABEL_LIST_REQUESTS;
    case LABEL_KIND_TASK:
      return LABEL_LIST_TASKS;
    case LABEL_KIND_FIXTURE:
    case LABEL_KIND_COLLECTION:
      return LABEL_LIST_FIXTURES;
    default:
      return LABEL_LIST_TESTS;
  }
}

static bool is_listed(const struct analysis *analysis, const struct label_total *total,
                      enum label_list list) {
  uint64_t least = phrase_least_amount(analysis, analysis->measure, UINT_MAX);
  return list_of(total->kind) == list &&
         (total->rank >= least ||
          (measure_is_threads_time(analysis->measure) &&
           (total->own_wall_us >= least || total->of[MEASURE_CPU] >= least)));
}

size_t labels_view_count(const struct analysis *analysis, const struct label_totals *totals,
                         enum label_list list) {
  size_t count = 0;
  for (size_t i = 0; i < totals->count; i++) {
    count += is_listed(analysis, &totals->items[i], list) ? 1 : 0;
  }
  return count;
}

/* A test's id loses its folder, file and class, as far as it has to. */
static struct record_bytes shorten(struct record_bytes id, size_t width) {
  while (id.size > width) {
    struct record_bytes parameters = id;
    struct record_bytes path = bytes_take_part(&parameters, "[");
    struct record_bytes rest = path;
    if (bytes_take_part(&rest, "/:").size == path.size) {
      break;
    }
    id = bytes_from(id, path.size - rest.size + (bytes_start_with(rest, ":") ? 1 : 0));
  }
  return id;
}

static void add_row(struct table *table, const struct analysis *analysis,
                    const struct label_total *total, size_t name_width) {
  phrase_amount(table_cell(table, STYLE_PLAIN), analysis, analysis->measure, total->rank);
  struct buffer *cpu = table_cell(table, STYLE_FAINT);
  if (measure_is_threads_time(analysis->measure)) {
    phrase_time(cpu, analysis, total->of[MEASURE_CPU]);
  }
  struct record_bytes name = profile_text(analysis->profile, total->name);
  buffer_add(table_cell(table, STYLE_STRONG),
             list_of(total->kind) == LABEL_LIST_TESTS ? shorten(name, name_width) : name);
  if (total->function == 0) {
    table_cell(table, STYLE_PLAIN);
    table_cell(table, STYLE_PLAIN);
    return;
  }
  phrase_place(table_cell(table, STYLE_PLACE), analysis, total->function, total->line);
  phrase_source(table_firm_remark(table, NAME_COLUMN, STYLE_PLAIN), analysis, total->function,
                total->line);
}

void labels_view_write_list(const struct analysis *analysis, const struct label_totals *totals,
                            enum label_list list, size_t row_count, struct screen *screen) {
  static const struct {
    const char *of_amounts, *of_time;
  } headings[LABEL_LIST_COUNT] = {
      [LABEL_LIST_OWN] = {"Labels", "Labels"},
      [LABEL_LIST_REQUESTS] = {"Requests", "Slowest requests"},
      [LABEL_LIST_TASKS] = {"Tasks", "Slowest tasks"},
      [LABEL_LIST_TESTS] = {"Tests", "Slowest tests"},
      [LABEL_LIST_FIXTURES] = {"Fixtures and collection", "Fixtures and collection"},
  };
  bool is_time = measure_is_threads_time(analysis->measure);
  view_write_heading(screen, is_time ? headings[list].of_time : headings[list].of_amounts,
                     is_time ? "wall and CPU time" : phrase_measure(analysis->measure));
  size_t name_width = screen->columns * NAME_PERCENT / 100;
  name_width = name_width > LEAST_NAME_WIDTH ? name_width : LEAST_NAME_WIDTH;
  struct table table = TABLE_OF(columns);
  for (size_t i = 0; i < totals->count && row_count > 0; i++) {
    if (is_listed(analysis, &totals->items[i], list)) {
      add_row(&table, analysis, &totals->items[i], name_width);
      row_count--;
    }
  }
  table_finish(&table, screen);
}

bool labels_view_write(const struct analysis *analysis, struct screen *screen) {
  struct label_totals totals;
  bool is_done =
      label_totals_find(analysis, &totals) && label_lines_find(analysis, &totals, SIZE_MAX);
  for (enum label_list list = 0; is_done && list < LABEL_LIST_COUNT; list++) {
    if (labels_view_count(analysis, &totals, list) > 0) {
      labels_view_write_list(analysis, &totals, list, SIZE_MAX, screen);
    }
  }
  screen_end_line(screen);
  view_write_warnings(analysis, screen);
  screen_sentence(
      screen, totals.count > 0 ? STYLE_FAINT : STYLE_PLAIN,
      totals.count > 0
          ? "Each has the line that explains it best. --label=NAME narrows any view to one."
          : "There are no labels. They come from profpython.label(), pytest, web frameworks and "
            "Celery.");
  free(totals.items);
  return is_done;
}
