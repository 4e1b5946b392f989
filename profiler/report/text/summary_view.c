/* The one screen that most users will ever see. Its sections share the rows that are left when the
 * title and the footer have theirs. */
#include <stdlib.h>

#include "profiler/report/analysis/program.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/table.h"
#include "profiler/report/text/views.h"

enum {
  SCREEN_LINES = 23, /* Leaves one of 24 for the prompt. */
  HEADING_LINES = 2,
  NAME_COLUMN = 2,
  HOT_SHARE_DIVISOR = 100,
  MOST_PROCESS_ROWS = 4,
  MOST_HOT_ROWS = 7,
  MOST_WAIT_ROWS = 2, /* Unless the program mostly waits. */
};

enum section {
  SECTION_PROCESSES,
  SECTION_LINES,
  SECTION_FUNCTIONS,
  SECTION_WAITS,
  SECTION_COUNT,
};

struct summary {
  const struct analysis *analysis;
  struct screen *screen;
  bool mostly_waits;
  size_t working_group_count; /* The groups that are not set aside. */
  struct hot_spots functions;
  struct hot_spots lines;
  struct hot_spots waits;
};

typedef bool spot_test(const struct summary *summary, const struct hot_spot *spot);

static bool is_hot(const struct summary *summary, const struct hot_spot *spot) {
  return spot->amount >= phrase_least_time_us(summary->analysis, HOT_SHARE_DIVISOR);
}

/* Which line of a library's module was being imported is of no use to anyone. */
static bool is_hot_line(const struct summary *summary, const struct hot_spot *spot) {
  return is_hot(summary, spot) && spot->line != 0 && spot->kind != OWNER_IMPORT;
}

/* A busy line also waits, for a core or the GIL. Only lines that do little else belong here,
 * though a library call, such as a download, may mix some work with its waiting. */
static bool is_long_wait(const struct summary *summary, const struct hot_spot *spot) {
  uint64_t least_us = summary->analysis->totals.elapsed_us / (summary->mostly_waits ? 20 : 5);
  bool may_also_work = summary->mostly_waits && spot->call_amount > spot->amount / 2;
  uint64_t most_cpu_us = spot->amounts.of[MEASURE_WALL] / (may_also_work ? 4 : 10);
  return summary->analysis->options->metric == REPORT_METRIC_CPU && spot->line != 0 &&
         spot->kind != OWNER_IMPORT && !spot->is_background && spot->amounts.of[MEASURE_WALL] > least_us &&
         spot->amounts.of[MEASURE_CPU] < most_cpu_us;
}

static bool find_spots(const struct summary *summary, enum totals_unit unit,
                       enum measure metric, spot_test *is_wanted, struct hot_spots *spots) {
  if (!hot_spots_find(summary->analysis, unit, metric, spots)) {
    return false;
  }
  size_t count = 0;
  for (size_t i = 0; i < spots->count; i++) {
    if (is_wanted(summary, &spots->items[i])) {
      spots->items[count++] = spots->items[i];
    }
  }
  spots->count = count;
  return true;
}

static size_t at_most(size_t count, size_t most) {
  return count < most ? count : most;
}

/* The user's code leads each list. Where the next row is hotter, a line has to say why. */
static bool breaks_order(const struct hot_spots *spots, size_t index) {
  return index > 0 && spots->items[index].amount > spots->items[index - 1].amount;
}

static size_t count_dividers(const struct hot_spots *spots) {
  size_t count = 0;
  for (size_t i = 0; i < spots->count; i++) {
    count += breaks_order(spots, i) ? 1 : 0;
  }
  return count;
}

static void add_divider(struct table *table, const struct hot_spots *spots, size_t index) {
  for (size_t i = 0; breaks_order(spots, index) && i < table->column_count; i++) {
    buffer_add_text(table_cell(table, STYLE_FAINT), i == NAME_COLUMN ? "not your code:" : "");
  }
}

/* Deals the free lines out in turn. Every section that has something to show gets a row. */
static void share_rows(const struct summary *summary, size_t used_lines,
                       size_t rows[SECTION_COUNT]) {
  size_t wanted[SECTION_COUNT] = {
      [SECTION_PROCESSES] = at_most(summary->working_group_count, MOST_PROCESS_ROWS),
      [SECTION_LINES] = at_most(summary->lines.count, MOST_HOT_ROWS),
      [SECTION_FUNCTIONS] = at_most(summary->functions.count, MOST_HOT_ROWS),
      [SECTION_WAITS] =
          at_most(summary->waits.count, summary->mostly_waits ? MOST_HOT_ROWS : MOST_WAIT_ROWS),
  };
  used_lines += count_dividers(&summary->functions) + count_dividers(&summary->lines) +
                count_dividers(&summary->waits);
  used_lines += summary->working_group_count < summary->analysis->group_count ? 1 : 0;
  for (size_t i = 0; i < SECTION_COUNT; i++) {
    rows[i] = at_most(wanted[i], 1);
    used_lines += rows[i] * (HEADING_LINES + 1);
  }
  for (size_t turn = 0; turn < (size_t)MOST_HOT_ROWS * SECTION_COUNT; turn++) {
    size_t i = turn % SECTION_COUNT;
    if (used_lines < SCREEN_LINES && rows[i] < wanted[i]) {
      rows[i]++;
      used_lines++;
    }
  }
}

static void add_time_cells(struct table *table, const struct analysis *analysis, uint64_t time_us,
                           uint64_t whole, enum style style) {
  phrase_time(table_cell(table, style), analysis, time_us);
  phrase_share(table_cell(table, style), time_us, whole);
}

static void add_main_program(struct buffer *text, const struct analysis *analysis, uint32_t role) {
  const struct profile *profile = analysis->profile;
  if (profile->process_count > 0 && analysis->roles.processes[1].is_main &&
      analysis->roles.processes[1].role == role) {
    struct record_bytes argv = profile_text(profile, profile_process(profile, 1)->argv);
    buffer_add(text, program_name(program_find(argv)));
  }
}

/* One row for the groups from `first` up to `end`. */
static void add_groups_row(struct table *table, const struct analysis *analysis, size_t first,
                           size_t end) {
  const struct role_group *groups = analysis->groups;
  uint64_t cpu_us = 0;
  size_t unprofiled_count = 0;
  for (size_t i = first; i < end; i++) {
    cpu_us += groups[i].cpu_us;
    unprofiled_count += groups[i].is_profiled ? 0 : 1;
  }
  enum style style = groups[first].is_set_aside ? STYLE_FAINT : STYLE_PLAIN;
  add_time_cells(table, analysis, cpu_us, analysis->totals.time.cpu_us, style);
  struct buffer *text = table_cell(table, style);
  buffer_add_text(text, groups[first].is_set_aside ? "helpers: " : "");
  bool is_unprofiled = unprofiled_count == end - first;
  buffer_add_text(text, is_unprofiled ? PHRASE_NOT_PROFILED ": " : "");
  for (size_t i = first; i < end; i++) {
    buffer_add_text(text, i > first ? ", " : "");
    phrase_group(text, analysis, &groups[i]);
    buffer_add_text(text,
                    groups[i].is_profiled || is_unprofiled ? "" : " (" PHRASE_NOT_PROFILED ")");
  }
  text = table_cell(table, STYLE_PLACE);
  if (end == first + 1) {
    add_main_program(text, analysis, groups[first].role);
  }
}

static void write_processes(const struct summary *summary, size_t row_count) {
  static const struct column columns[] = {
      {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
      {COLUMN_NUMBER, PHRASE_SHARE_WIDTH, false},
      {COLUMN_TEXT, 16, false},
      {COLUMN_PATH_REMARK, 60, false},
  };
  const struct analysis *analysis = summary->analysis;
  if (row_count == 0) {
    return;
  }
  view_write_heading(summary->screen, "Processes", "CPU time");
  struct table table = TABLE_OF(columns);
  for (size_t i = 0; i < row_count; i++) {
    add_groups_row(&table, analysis, i, i + 1 < row_count ? i + 1 : summary->working_group_count);
  }
  if (summary->working_group_count < analysis->group_count) {
    add_groups_row(&table, analysis, summary->working_group_count, analysis->group_count);
  }
  table_finish(&table, summary->screen);
}

static void write_functions(const struct summary *summary) {
  static const struct column columns[] = {
      {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
      {COLUMN_NUMBER, PHRASE_SHARE_WIDTH, false},
      {COLUMN_TEXT, 16, false},
      {COLUMN_PATH, 16, false},
      {COLUMN_REMARK, 60, false},
  };
  const struct analysis *analysis = summary->analysis;
  if (summary->functions.count == 0) {
    return;
  }
  view_write_heading(summary->screen, "Hottest functions", phrase_metric(analysis));
  struct table table = TABLE_OF(columns);
  for (size_t i = 0; i < summary->functions.count; i++) {
    const struct hot_spot *spot = &summary->functions.items[i];
    add_divider(&table, &summary->functions, i);
    add_time_cells(&table, analysis, spot->amount, analysis->whole, STYLE_PLAIN);
    phrase_function(table_cell(&table, phrase_function_style(spot->kind)), analysis, spot->function,
                   spot->kind);
    struct buffer *place = table_cell(&table, STYLE_PLACE);
    if (spot->kind != OWNER_IMPORT) {
      phrase_place(place, analysis, spot->function, 0);
    }
    phrase_call(table_cell(&table, STYLE_FAINT), analysis, spot);
  }
  table_finish(&table, summary->screen);
}

static void add_line_cells(struct table *table, const struct analysis *analysis,
                           const struct hot_spot *spot) {
  uint32_t file = profile_function(analysis->profile, spot->function)->file;
  struct record_bytes source = profile_source_line(analysis->profile, file, spot->line);
  phrase_take_indentation(&source);
  phrase_place(table_cell(table, STYLE_PLACE), analysis, spot->function, spot->line);
  if (source.size > 0) {
    buffer_add(table_cell(table, phrase_function_style(spot->kind)), source);
  } else {
    phrase_function(table_cell(table, STYLE_FAINT), analysis, spot->function, spot->kind);
  }
  phrase_call(table_cell(table, STYLE_FAINT), analysis, spot);
}

static const struct column line_columns[] = {
    {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
    {COLUMN_NUMBER, PHRASE_SHARE_WIDTH, true},
    {COLUMN_PATH, 18, false},
    {COLUMN_TEXT, 20, false},
    {COLUMN_REMARK, 32, false},
};

static void write_lines(const struct summary *summary) {
  const struct analysis *analysis = summary->analysis;
  if (summary->lines.count == 0) {
    return;
  }
  view_write_heading(summary->screen, "Hottest lines", phrase_metric(analysis));
  struct table table = TABLE_OF(line_columns);
  for (size_t i = 0; i < summary->lines.count; i++) {
    const struct hot_spot *spot = &summary->lines.items[i];
    add_divider(&table, &summary->lines, i);
    add_time_cells(&table, analysis, spot->amount, analysis->whole, STYLE_PLAIN);
    add_line_cells(&table, analysis, spot);
  }
  table_finish(&table, summary->screen);
}

/* Several threads can wait on a line at once, so its time is no share of anything. */
static void write_waits(const struct summary *summary) {
  if (summary->waits.count == 0) {
    return;
  }
  view_write_heading(summary->screen, "Where it waited", "wall time");
  struct table table = TABLE_OF(line_columns);
  for (size_t i = 0; i < summary->waits.count; i++) {
    const struct hot_spot *spot = &summary->waits.items[i];
    add_divider(&table, &summary->waits, i);
    phrase_time(table_cell(&table, STYLE_PLAIN), summary->analysis, spot->amount);
    table_cell(&table, STYLE_PLAIN);
    add_line_cells(&table, summary->analysis, spot);
  }
  table_finish(&table, summary->screen);
}

static void write_next_command(const struct summary *summary, struct screen *screen) {
  const struct report_options *options = summary->analysis->options;
  screen_write(screen, STYLE_FAINT, "More:");
  screen_write_argument(screen, record_text(REPORT_COMMAND_NAME));
  screen_write_argument(screen, record_text("--view=tree"));
  if (options->metric == REPORT_METRIC_WALL ||
      (summary->mostly_waits && summary->waits.count > 0)) {
    screen_write_argument(screen, record_text("--metric=wall"));
  }
  for (size_t i = 0; i < options->shown_path_count; i++) {
    screen_write_argument(screen, record_text(options->shown_paths[i]));
  }
  screen_end_line(screen);
}

static void write_sections(struct summary *summary) {
  struct screen *screen = summary->screen;
  struct buffer footer_text = {0};
  struct screen footer = {
      .output = &footer_text,
      .columns = screen->columns,
      .has_color = screen->has_color,
  };
  screen_end_line(&footer);
  view_write_warnings(summary->analysis, &footer);
  write_next_command(summary, &footer);

  size_t rows[SECTION_COUNT];
  share_rows(summary, screen->line_count + footer.line_count, rows);
  hot_spots_keep(&summary->functions, rows[SECTION_FUNCTIONS]);
  hot_spots_keep(&summary->lines, rows[SECTION_LINES]);
  hot_spots_keep(&summary->waits, rows[SECTION_WAITS]);

  write_processes(summary, rows[SECTION_PROCESSES]);
  if (summary->mostly_waits) {
    write_waits(summary);
  }
  write_functions(summary);
  write_lines(summary);
  if (!summary->mostly_waits) {
    write_waits(summary);
  }
  buffer_add(screen->output, buffer_bytes(&footer_text));
  screen->output->has_failed = screen->output->has_failed || footer_text.has_failed;
  buffer_free(&footer_text);
}

bool summary_view_write(const struct analysis *analysis, struct screen *screen) {
  struct summary summary = {
      .analysis = analysis,
      .screen = screen,
      .mostly_waits = analysis->totals.time.cpu_us < analysis->totals.elapsed_us / 2,
  };
  for (size_t i = 0; i < analysis->group_count; i++) {
    summary.working_group_count += analysis->groups[i].is_set_aside ? 0 : 1;
  }
  enum measure metric = analysis->measure;
  bool is_done =
      find_spots(&summary, TOTALS_BY_FUNCTION, metric, is_hot, &summary.functions) &&
      find_spots(&summary, TOTALS_BY_LINE, metric, is_hot_line, &summary.lines) &&
      find_spots(&summary, TOTALS_BY_LINE, MEASURE_WALL, is_long_wait, &summary.waits);
  if (is_done) {
    write_sections(&summary);
  }
  free(summary.functions.items);
  free(summary.lines.items);
  free(summary.waits.items);
  return is_done;
}
