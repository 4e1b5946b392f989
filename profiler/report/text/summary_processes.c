/* The summary's list of processes, in groups by role. */
#include "profiler/report/analysis/program.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/summary.h"
#include "profiler/report/text/views.h"
#include "profiler/system/clock.h"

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
  uint64_t amount = 0;
  size_t unprofiled_count = 0;
  for (size_t i = first; i < end; i++) {
    amount += groups[i].rank;
    unprofiled_count += groups[i].is_profiled ? 0 : 1;
  }
  enum style style = groups[first].is_set_aside ? STYLE_FAINT : STYLE_PLAIN;
  phrase_amount_cells(table, analysis, analysis_group_measure(analysis), amount, style);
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

/* Whether to mention the wait for a core. Without that remark, a machine that other programs keep
 * busy looks like a program that idles. */
static bool tells_of_core_wait(const struct summary *summary) {
  const struct analysis *analysis = summary->analysis;
  for (size_t i = 0; i < summary->findings.count; i++) {
    if (summary->findings.items[i].kind == FINDING_OVERSUBSCRIPTION) {
      return false;
    }
  }
  uint64_t waited_us = analysis->sums.of[MEASURE_CORE_WAIT];
  return analysis->measure == MEASURE_CPU && waited_us >= US_PER_S &&
         waited_us > analysis->totals.time.cpu_us / 2;
}

static void write_heading(const struct summary *summary, struct screen *screen) {
  const struct analysis *analysis = summary->analysis;
  struct buffer remark = {0};
  if (tells_of_core_wait(summary)) {
    buffer_add_text(&remark, "they also waited ");
    phrase_time(&remark, analysis, analysis->sums.of[MEASURE_CORE_WAIT]);
    buffer_add_text(&remark, " for a free core");
  }
  view_write_remarked_heading(screen, "Processes", analysis_group_measure(analysis), &remark);
}

void summary_write_processes(const struct summary *summary, size_t row_count,
                             struct screen *screen) {
  static const struct column columns[] = {
      {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
      {COLUMN_NUMBER, PHRASE_SHARE_WIDTH, false},
      {COLUMN_TEXT, 16, false},
      {COLUMN_PATH_REMARK, 60, false},
  };
  const struct analysis *analysis = summary->analysis;
  write_heading(summary, screen);
  struct table table = TABLE_OF(columns);
  for (size_t i = 0; i < row_count; i++) {
    add_groups_row(&table, analysis, i, i + 1 < row_count ? i + 1 : summary->working_group_count);
  }
  if (summary->working_group_count < analysis->group_count &&
      analysis_group_measure(analysis) == MEASURE_CPU) {
    add_groups_row(&table, analysis, summary->working_group_count, analysis->group_count);
  }
  table_finish(&table, screen);
}
