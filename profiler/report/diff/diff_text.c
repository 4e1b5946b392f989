/* The comparison for a terminal: what grew and what shrank, folded as the text views fold it. */
#include <stdlib.h>

#include "profiler/report/diff/changes.h"
#include "profiler/report/diff/diff.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/table.h"
#include "profiler/report/text/views.h"

#define LEAST_PERCENT 0.5

enum {
  SUMMARY_ROWS = 8,
  SUMMARY_DIVISOR = 100, /* A change under the total over this gets no row. */
  VIEW_DIVISOR = 1000,
  CHANGE_WIDTH = PHRASE_TIME_WIDTH + 1,
  PERCENT_WIDTH = 5,
  LEAST_WIDE_COLUMNS = 72,
  MOST_PERCENT = 999, /* More is shown as a factor. */
};

static const struct {
  enum change_subject subject;
  enum report_view view; /* The view that shows only this table. */
  const char *heading;
} sections[] = {
    {CHANGE_OF_ROLE, REPORT_VIEW_PROCESSES, "Processes"},
    {CHANGE_OF_LABEL, REPORT_VIEW_LABELS, "Labels"},
    {CHANGE_OF_FUNCTION, REPORT_VIEW_TREE, "Functions"},
    {CHANGE_OF_LINE, REPORT_VIEW_LINES, "Lines"},
};

/* Only the first table names its columns, so all of them have both amounts or neither. */
static const struct column wide_columns[] = {
    {.kind = COLUMN_NUMBER, .least_width = CHANGE_WIDTH},
    {.kind = COLUMN_NUMBER, .least_width = PERCENT_WIDTH},
    {.kind = COLUMN_NUMBER, .least_width = PHRASE_TIME_WIDTH},
    {.kind = COLUMN_NUMBER, .least_width = PHRASE_TIME_WIDTH},
    {.kind = COLUMN_TEXT, .least_width = 20},
    {.kind = COLUMN_PATH, .least_width = 14},
};

static const struct column narrow_columns[] = {
    {.kind = COLUMN_NUMBER, .least_width = CHANGE_WIDTH},
    {.kind = COLUMN_NUMBER, .least_width = PERCENT_WIDTH},
    {.kind = COLUMN_TEXT, .least_width = 20},
    {.kind = COLUMN_PATH, .least_width = 14},
};

struct writer {
  struct comparison comparison;
  const struct analysis *larger; /* Its units serve both profiles. */
  struct screen screen;
};

static struct table new_table(const struct writer *writer) {
  return writer->screen.columns >= LEAST_WIDE_COLUMNS ? TABLE_OF(wide_columns)
                                                      : TABLE_OF(narrow_columns);
}

static void add_percent(struct buffer *text, struct growth growth) {
  double percent = growth_percent(growth);
  if (percent > -LEAST_PERCENT && percent < LEAST_PERCENT) {
    buffer_add_text(text, "0%");
  } else if (growth.base == 0 || growth.current == 0) {
    buffer_add_text(text, growth.base == 0 ? "new" : "gone");
  } else if (percent > MOST_PERCENT) {
    buffer_format(text, "×%.0f", without_tie((double)growth.current / (double)growth.base));
  } else {
    buffer_format(text, "%+.0f%%", percent);
  }
}

static void add_numbers(struct table *table, const struct writer *writer, enum measure measure,
                        struct growth growth) {
  bool has_grown = growth.current > growth.base;
  struct buffer *change = table_cell(table, has_grown ? STYLE_WARNING : STYLE_PLAIN);
  buffer_add_text(change, has_grown ? "+" : "");
  buffer_add_text(change, growth.current < growth.base ? "-" : "");
  phrase_amount(change, writer->larger, measure, growth_size(growth));
  add_percent(table_cell(table, has_grown ? STYLE_WARNING : STYLE_PLAIN), growth);
  if (table->columns == wide_columns) {
    phrase_amount(table_cell(table, STYLE_FAINT), writer->larger, measure, growth.base);
    phrase_amount(table_cell(table, STYLE_PLAIN), writer->larger, measure, growth.current);
  }
}

static void add_total(struct table *table, const struct writer *writer, enum measure measure,
                      struct growth growth, const char *name) {
  add_numbers(table, writer, measure, growth);
  buffer_add_text(table_cell(table, STYLE_STRONG), name);
  table_cell(table, STYLE_PLAIN);
}

static void write_totals(struct writer *writer) {
  const struct analysis *current = &writer->comparison.current;
  const struct overall_totals *old = &writer->comparison.base.totals;
  const struct overall_totals *new = &current->totals;
  struct table table = new_table(writer);
  static const char *const titles[] = {"change", "", "base", "now", "", ""};
  for (size_t i = 0; i < table.column_count; i++) {
    buffer_add_text(table_cell(&table, STYLE_FAINT),
                    i == 0 || table.columns == wide_columns ? titles[i] : "");
  }
  struct report_options options = *current->options;
  for (options.metric = 0; options.metric < REPORT_METRIC_COUNT; options.metric++) {
    enum measure measure = report_metric_measure(options.metric);
    if (options.metric == current->options->metric ||
        (measure_is_recorded(options.base, measure) &&
         measure_is_recorded(current->profile, measure))) {
      add_total(&table, writer, measure, growth_of_total(current->profile, &options),
                phrase_measure(measure));
    }
  }
  if (old->peak_resident_bytes > 0 && new->peak_resident_bytes > 0) {
    add_total(&table, writer, MEASURE_PEAK,
              (struct growth){old->peak_resident_bytes, new->peak_resident_bytes},
              "peak resident memory");
  }
  table_finish(&table, &writer->screen);
}

static void add_change(struct table *table, const struct writer *writer,
                       const struct change *change) {
  const struct analysis *analysis = change->analysis;
  add_numbers(table, writer, analysis->measure, change->growth);
  bool is_function = change->function != 0 && change->line == 0;
  struct buffer *name =
      table_cell(table, is_function ? phrase_function_style(change->kind) : STYLE_PLAIN);
  if (change->group != NULL) {
    phrase_group(name, analysis, change->group);
  } else if (change->function == 0) {
    buffer_add(name, profile_text(analysis->profile, change->label_name));
  } else if (is_function) {
    phrase_function(name, analysis, change->function, change->kind);
  } else {
    phrase_source(name, analysis, change->function, change->line);
  }
  struct buffer *place = table_cell(table, STYLE_PLACE);
  if (change->function != 0 && (change->kind != OWNER_IMPORT || change->line != 0)) {
    phrase_place(place, analysis, change->function, change->line);
  }
}

/* A difference of one sample is noise, and does not count as a change. */
static uint64_t least_change(const struct writer *writer, unsigned divisor) {
  const struct comparison *comparison = &writer->comparison;
  uint64_t whole = comparison->base.whole > comparison->current.whole ? comparison->base.whole
                                                                      : comparison->current.whole;
  uint64_t least = 1;
  if (!measure_is_in_bytes(comparison->current.measure)) {
    least += report_interval_us(comparison->current.profile);
  }
  return whole / divisor > least ? whole / divisor : least;
}

/* What grew most comes first, and what shrank most last. */
static void write_changes(struct writer *writer, const struct change *items, size_t count) {
  struct table table = new_table(writer);
  for (size_t i = 0; i < count; i++) {
    if (items[i].growth.current > items[i].growth.base) {
      add_change(&table, writer, &items[i]);
    }
  }
  for (size_t i = count; i-- > 0;) {
    if (items[i].growth.current < items[i].growth.base) {
      add_change(&table, writer, &items[i]);
    }
  }
  table_finish(&table, &writer->screen);
}

static bool write_sections(struct writer *writer, enum report_view view) {
  bool is_summary = view == REPORT_VIEW_SUMMARY;
  uint64_t least = least_change(writer, is_summary ? SUMMARY_DIVISOR : VIEW_DIVISOR);
  bool is_done = true;
  bool has_rows = false;
  for (size_t i = 0; is_done && i < sizeof(sections) / sizeof(sections[0]); i++) {
    struct changes changes = {0};
    if (is_summary || view == sections[i].view) {
      is_done = changes_find(&writer->comparison, sections[i].subject, &changes);
    }
    size_t count = 0;
    while (count < changes.count && growth_size(changes.items[count].growth) >= least &&
           (!is_summary || count < SUMMARY_ROWS)) {
      count++;
    }
    if (count > 0) {
      view_write_heading(&writer->screen, sections[i].heading,
                         phrase_measure(writer->larger->measure));
      write_changes(writer, changes.items, count);
      has_rows = true;
    }
    free(changes.items);
  }
  struct buffer note = {0};
  buffer_add_text(&note, has_rows ? "Left out: changes under " : "Nothing changed by as much as ");
  phrase_amount(&note, writer->larger, writer->larger->measure, least);
  buffer_add_text(&note, ".");
  screen_end_line(&writer->screen);
  screen_paragraph(&writer->screen, has_rows ? STYLE_FAINT : STYLE_PLAIN, &note);
  return is_done;
}

static uint64_t longest_time_us(const struct analysis *analysis) {
  const struct overall_totals *totals = &analysis->totals;
  return totals->elapsed_us > totals->time.cpu_us ? totals->elapsed_us : totals->time.cpu_us;
}

bool diff_text_write(const struct profile *profile, const struct report_options *options,
                     struct buffer *output) {
  struct writer writer = {.screen = {.output = output,
                                     .columns = report_columns(options),
                                     .has_color = options->wants_color}};
  struct comparison *comparison = &writer.comparison;
  bool is_done = comparison_build(comparison, profile, options);
  if (is_done) {
    writer.larger = longest_time_us(&comparison->base) > longest_time_us(&comparison->current)
                        ? &comparison->base
                        : &comparison->current;
    write_totals(&writer);
    is_done = write_sections(&writer, options->view);
  }
  comparison_free(comparison);
  return is_done && !output->has_failed;
}
