/* The one screen that most users will ever see. Its sections share the lines that are left when the
 * title and the footer have theirs. A few sections of some rows each read better than many of one,
 * so the less important ones give way. */
#include "profiler/report/text/findings_view.h"
#include "profiler/report/text/hangs_view.h"
#include "profiler/report/text/labels_view.h"
#include "profiler/report/text/summary.h"
#include "profiler/report/text/views.h"

enum {
  SCREEN_LINES = 23, /* Leaves one of 24 for the prompt. */
  MOST_PROCESS_ROWS = 4,
  MOST_WAIT_ROWS = 2, /* Unless they lead. */
  MOST_LEAK_ROWS = 3,
};

/* In the order in which they are shown. */
enum section {
  SECTION_FINDINGS,
  SECTION_PROCESSES,
  SECTION_LONE_PROCESS,
  SECTION_TESTS,
  SECTION_REQUESTS,
  SECTION_TASKS,
  SECTION_LABELS,
  SECTION_LEADING_WAITS,
  SECTION_FUNCTIONS,
  SECTION_LINES,
  SECTION_CALLS,
  SECTION_WAITS,
  SECTION_HOLDERS,
  SECTION_LEAKS,
  SECTION_COUNT,
};

static const enum label_list label_lists[SECTION_COUNT] = {
    [SECTION_TESTS] = LABEL_LIST_TESTS,
    [SECTION_REQUESTS] = LABEL_LIST_REQUESTS,
    [SECTION_TASKS] = LABEL_LIST_TASKS,
    [SECTION_LABELS] = LABEL_LIST_OWN,
};

/* In this order, each section grows to this many rows, as far as they fit. The lines that are then
 * left are dealt out among the sections that have rows. */
static const struct {
  enum section section;
  size_t row_count;
} claims[] = {
    {SECTION_LINES, 1},        {SECTION_FINDINGS, 1},      {SECTION_LEAKS, 1},
    {SECTION_HOLDERS, 2},      {SECTION_TESTS, 3},         {SECTION_CALLS, 1},
    {SECTION_REQUESTS, 3},     {SECTION_TASKS, 3},         {SECTION_TESTS, 5},
    {SECTION_PROCESSES, 2},    {SECTION_LEADING_WAITS, 2}, {SECTION_LABELS, 2},
    {SECTION_FUNCTIONS, 1},    {SECTION_LINES, 2},         {SECTION_CALLS, 3},
    {SECTION_FUNCTIONS, 2},    {SECTION_FINDINGS, 2},      {SECTION_HOLDERS, 3},
    {SECTION_LINES, 3},        {SECTION_REQUESTS, 5},      {SECTION_TASKS, 5},
    {SECTION_WAITS, 1},        {SECTION_LINES, 4},         {SECTION_FUNCTIONS, 3},
    {SECTION_LONE_PROCESS, 1},
};

struct plan {
  const struct summary *summary;
  const struct screen *screen;
  size_t rows[SECTION_COUNT];
  size_t lines[SECTION_COUNT];
  size_t used_lines;
};

static size_t at_most(size_t count, size_t most) {
  return count < most ? count : most;
}

/* For the findings, this counts those that get their explanation. */
static size_t count_wanted_rows(const struct summary *summary, enum section section) {
  const struct analysis *analysis = summary->analysis;
  bool is_lone = summary->working_group_count == 1 && analysis->groups[0].process_count == 1;
  bool leads_with_waits = summary->mostly_waits || summary->has_contention;
  switch (section) {
    case SECTION_FINDINGS:
      return summary->findings.count;
    case SECTION_PROCESSES:
      return is_lone ? 0 : at_most(summary->working_group_count, MOST_PROCESS_ROWS);
    case SECTION_LONE_PROCESS:
      return is_lone ? 1 : 0;
    case SECTION_TESTS:
    case SECTION_REQUESTS:
    case SECTION_TASKS:
    case SECTION_LABELS:
      return labels_view_count(analysis, &summary->labels, label_lists[section]);
    case SECTION_LEADING_WAITS:
      return leads_with_waits ? summary->waits.count : 0;
    case SECTION_FUNCTIONS:
      return summary->functions.count;
    case SECTION_LINES:
      return summary->lines.count;
    case SECTION_CALLS:
      return summary->calls.count;
    case SECTION_WAITS:
      return leads_with_waits ? 0 : at_most(summary->waits.count, MOST_WAIT_ROWS);
    case SECTION_HOLDERS:
      return summary->holders.count;
    default:
      return at_most(summary->leaks.count, MOST_LEAK_ROWS);
  }
}

static void write_section(const struct summary *summary, enum section section, size_t row_count,
                          struct screen *screen) {
  const struct analysis *analysis = summary->analysis;
  switch (section) {
    case SECTION_FINDINGS:
      findings_view_write_list(analysis, &summary->findings, row_count, screen);
      break;
    case SECTION_PROCESSES:
    case SECTION_LONE_PROCESS:
      summary_write_processes(summary, row_count, screen);
      break;
    case SECTION_TESTS:
    case SECTION_REQUESTS:
    case SECTION_TASKS:
    case SECTION_LABELS:
      labels_view_write_list(analysis, &summary->labels, label_lists[section], row_count, screen);
      break;
    case SECTION_FUNCTIONS:
      summary_write_functions(summary, row_count, screen);
      break;
    case SECTION_LINES:
      summary_write_lines(summary, row_count, screen);
      break;
    case SECTION_CALLS:
      summary_write_calls(summary, row_count, screen);
      break;
    case SECTION_LEADING_WAITS:
    case SECTION_WAITS:
      summary_write_waits(summary, row_count, screen);
      break;
    case SECTION_HOLDERS:
      summary_write_holders(summary, row_count, screen);
      break;
    default:
      summary_write_leaks(summary, row_count, screen);
  }
}

/* Text wraps, so only writing a section tells its height. */
static bool grow(struct plan *plan, enum section section) {
  size_t wanted_count = at_most(count_wanted_rows(plan->summary, section), SUMMARY_MAX_ROWS);
  size_t row_count = plan->rows[section] + 1;
  if (section == SECTION_PROCESSES && row_count == 1 && wanted_count > 1) {
    row_count++; /* One row for all of them would say nothing. */
  }
  if (row_count > wanted_count) {
    return false;
  }
  struct buffer text = {0};
  struct screen trial = {.output = &text, .columns = plan->screen->columns};
  write_section(plan->summary, section, row_count, &trial);
  buffer_free(&text);
  size_t used_lines = plan->used_lines - plan->lines[section] + trial.line_count;
  if (used_lines > SCREEN_LINES) {
    return false;
  }
  plan->rows[section] = row_count;
  plan->lines[section] = trial.line_count;
  plan->used_lines = used_lines;
  return true;
}

static void share_lines(struct plan *plan) {
  for (size_t i = 0; i < sizeof(claims) / sizeof(*claims); i++) {
    while (plan->rows[claims[i].section] < claims[i].row_count && grow(plan, claims[i].section)) {
    }
  }
  for (size_t turn = 0; turn < (size_t)SUMMARY_MAX_ROWS * SECTION_COUNT; turn++) {
    if (plan->rows[turn % SECTION_COUNT] > 0) {
      grow(plan, turn % SECTION_COUNT);
    }
  }
}

static size_t count_footer_lines(const struct summary *summary, size_t columns) {
  size_t most = 0;
  bool has_findings = summary->findings.count > 0 || summary->findings.hangs.count > 1;
  for (int lacks_findings = 0; lacks_findings <= has_findings; lacks_findings++) {
    struct buffer text = {0};
    struct screen trial = {.output = &text, .columns = columns};
    summary_write_footer(summary, lacks_findings, &trial);
    buffer_free(&text);
    most = trial.line_count > most ? trial.line_count : most;
  }
  return most;
}

static void write_sections(const struct summary *summary, struct screen *screen) {
  const struct hangs *hangs = &summary->findings.hangs;
  size_t footer_lines = count_footer_lines(summary, screen->columns);
  size_t room = SCREEN_LINES - at_most(screen->line_count + footer_lines, SCREEN_LINES);
  bool lacks_hangs = hangs_view_write_list(summary->analysis, hangs, room, screen) < hangs->count;
  struct plan plan = {
      .summary = summary,
      .screen = screen,
      .used_lines = screen->line_count + footer_lines,
  };
  share_lines(&plan);
  for (enum section section = 0; section < SECTION_COUNT; section++) {
    if (plan.rows[section] > 0) {
      write_section(summary, section, plan.rows[section], screen);
    }
  }
  summary_write_footer(
      summary, lacks_hangs || plan.rows[SECTION_FINDINGS] < summary->findings.count, screen);
}

bool summary_view_write(const struct analysis *analysis, struct screen *screen) {
  struct summary summary;
  bool is_done = summary_gather(&summary, analysis);
  if (is_done) {
    write_sections(&summary, screen);
  }
  summary_free(&summary);
  return is_done;
}
