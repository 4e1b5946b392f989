/* Every process under its parent, and what profiling them cost. */
#include <inttypes.h>
#include <stdlib.h>

#include "profiler/model/obstacle.h"
#include "profiler/report/text/deaths.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/table.h"
#include "profiler/report/text/views.h"
#include "profiler/system/clock.h"

enum {
  MOST_INDENTED_LEVELS = 8,
  MOST_COMMAND_BYTES = 4096,
  MOST_PRELUDE_CPU_US = 20 * US_PER_MS,
};

/* In the order of `headings`. */
static const struct column columns[] = {
    {COLUMN_NUMBER, 3, false}, {COLUMN_TEXT, 12, false},  {COLUMN_NUMBER, 0, true},
    {COLUMN_NUMBER, 0, false}, {COLUMN_NUMBER, 0, true},  {COLUMN_NUMBER, 0, true},
    {COLUMN_NUMBER, 0, false}, {COLUMN_NUMBER, 0, false}, {COLUMN_TEXT, 8, false},
    {COLUMN_TEXT, 22, false},  {COLUMN_PATH, 12, true},   {COLUMN_TEXT, 8, true},
};
static const char *const headings[] = {"id",     "host", "pid",    "CPU",  "wall", "start",
                                       "memory", "",     "Python", "role", "from", "arguments"};

/* For the metrics that add a column. CPU time and wall time always have one. */
static const char *const metric_headings[MEASURE_COUNT] = {
    [MEASURE_AWAIT] = "await",
    [MEASURE_ALLOCATED] = "allocated",
    [MEASURE_PEAK] = "at peak",
    [MEASURE_LIVE] = "at end",
};

enum {
  HOST_COLUMN = 1,
  MEMORY_COLUMN = 6,
  METRIC_COLUMN = 7,
  VERSION_COLUMN = 8,
  ROLE_COLUMN = 9,
  LAUNCH_COLUMN = 10,
};

struct family {
  uint32_t first_child;
  uint32_t next_sibling;
};

struct processes_view {
  const struct analysis *analysis;
  struct table table;
  uint64_t start_unix_us;
  bool shows_hosts;
  bool shows_versions;
};

static bool has_several_hosts(const struct profile *profile) {
  for (size_t i = 1; i < profile->run_count; i++) {
    if (profile->runs[i].host != profile->runs[0].host) {
      return true;
    }
  }
  return false;
}

static bool has_several_versions(const struct profile *profile) {
  uint32_t known = 0;
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    uint32_t version = profile_process(profile, id)->python_version;
    if (version != 0 && known != 0 && version != known) {
      return true;
    }
    known = version != 0 ? version : known;
  }
  return false;
}

static bool has_launches(const struct analysis *analysis) {
  for (uint32_t id = 1; id <= analysis->profile->process_count; id++) {
    if (analysis->launches[id].frame != 0) {
      return true;
    }
  }
  return false;
}

static void add_arguments(struct buffer *text, struct record_bytes argv, bool skips_command) {
  struct record_bytes argument;
  argv.size = argv.size < MOST_COMMAND_BYTES ? argv.size : MOST_COMMAND_BYTES;
  if (skips_command) {
    profile_next_argument(&argv, &argument);
  }
  while (profile_next_argument(&argv, &argument)) {
    buffer_add(text, argument);
    buffer_add_text(text, argv.size > 0 ? " " : "");
  }
}

/* A fork that does nothing but exec is just how its successor was started. The process passed here
 * is one that called exec. */
static bool is_prelude(const struct analysis *analysis, uint32_t id) {
  const struct profile_process *process = id != 0 ? profile_process(analysis->profile, id) : NULL;
  return process != NULL && !analysis->options->shows_all_frames &&
         process->origin == PROCESS_ORIGIN_FORK && process->time.cpu_us < MOST_PRELUDE_CPU_US;
}

static void add_amount_cells(struct processes_view *view, uint32_t id, enum style style) {
  const struct analysis *analysis = view->analysis;
  const struct profile_process *process = profile_process(analysis->profile, id);
  struct table *table = &view->table;
  phrase_time(table_cell(table, style), analysis, process->time.cpu_us);
  phrase_time(table_cell(table, style), analysis, process->end_unix_us - process->start_unix_us);
  phrase_time(table_cell(table, style), analysis, process->start_unix_us - view->start_unix_us);
  struct buffer *text = table_cell(table, style);
  if (process->memory.resident.peak.bytes > 0) {
    phrase_bytes(text, process->memory.resident.peak.bytes);
  }
  text = table_cell(table, style);
  if (metric_headings[analysis->measure] != NULL && process->kind == PROCESS_KIND_PROFILED) {
    phrase_amount(text, analysis, analysis->measure,
                  totals_of_measure(analysis->profile, id, analysis->measure));
  }
}

static void add_row(struct processes_view *view, uint32_t id, size_t depth) {
  const struct analysis *analysis = view->analysis;
  const struct profile *profile = analysis->profile;
  const struct profile_process *process = profile_process(profile, id);
  const struct process_role *role = &analysis->roles.processes[id];
  struct table *table = &view->table;
  enum style style = role->is_helper ? STYLE_FAINT : STYLE_PLAIN;
  buffer_format(table_cell(table, style), "%" PRIu32, id);
  buffer_add(table_cell(table, style),
             profile_text(profile, view->shows_hosts ? profile->runs[process->run].host : 0));
  bool is_sum = process->kind == PROCESS_KIND_UNSEEN;
  struct buffer *pid = table_cell(table, style);
  if (!is_sum) {
    buffer_format(pid, "%" PRIu32, process->pid);
  }
  add_amount_cells(view, id, style);
  buffer_add(table_cell(table, style),
             profile_text(profile, view->shows_versions ? process->python_version : 0));

  struct buffer *text = table_cell(table, style);
  buffer_add_repeated(text, ' ', 2 * (depth < MOST_INDENTED_LEVELS ? depth : MOST_INDENTED_LEVELS));
  buffer_add(text, roles_name(&analysis->roles, role->role));
  buffer_add_text(text,
                  process->origin == PROCESS_ORIGIN_EXEC && !is_prelude(analysis, process->parent)
                      ? " (by exec)"
                      : "");
  buffer_add_text(text, process->has_ended ? "" : " (running)");
  bool is_unprofiled = is_sum || process->kind == PROCESS_KIND_UNPROFILED;
  buffer_add_text(text, is_unprofiled ? " (" PHRASE_NOT_PROFILED ")" : "");
  phrase_launch(table_cell(table, STYLE_PLACE), analysis, id);
  bool role_hides_command =
      process->kind == PROCESS_KIND_SUPERVISOR || (is_unprofiled && role->is_helper);
  add_arguments(table_cell(table, STYLE_FAINT), profile_text(profile, process->argv),
                !role_hides_command);
  char death[MEMORY_DEATH_TEXT_BYTES];
  bool is_unexpected = deaths_is_unexpected(analysis, id);
  if (deaths_describe(analysis, id, death)) {
    buffer_add_text(table_aside(table, ROLE_COLUMN, is_unexpected ? STYLE_WARNING : STYLE_FAINT),
                    death);
  } else if (obstacle_cure(process) != NULL) {
    buffer_add_text(table_aside(table, ROLE_COLUMN, STYLE_FAINT),
                    obstacle_reason(profile, process));
  }
}

static bool is_listed(const struct processes_view *view, const struct family *families,
                      uint32_t id) {
  const struct profile *profile = view->analysis->profile;
  uint32_t child = families[id].first_child;
  bool execs = child != 0 && profile_process(profile, child)->origin == PROCESS_ORIGIN_EXEC;
  return !profile_process(profile, id)->is_left_out && !(execs && is_prelude(view->analysis, id));
}

static bool add_family_rows(struct processes_view *view) {
  const struct profile *profile = view->analysis->profile;
  struct family *families = calloc((size_t)profile->process_count + 1, sizeof(*families));
  if (families == NULL) {
    return false;
  }
  for (uint32_t id = profile->process_count; id >= 1; id--) {
    struct family *parent = &families[profile_process(profile, id)->parent];
    families[id].next_sibling = parent->first_child;
    parent->first_child = id;
  }
  size_t depth = 0;
  for (uint32_t id = families[0].first_child; id != 0;) {
    if (is_listed(view, families, id)) {
      add_row(view, id, depth++);
    }
    uint32_t next = families[id].first_child;
    while (next == 0 && id != 0) {
      next = families[id].next_sibling;
      depth -= is_listed(view, families, id) ? 1 : 0;
      id = profile_process(profile, id)->parent;
    }
    id = next;
  }
  free(families);
  return true;
}

static void write_sampling(const struct analysis *analysis, struct screen *screen) {
  const struct overall_totals *totals = &analysis->totals;
  if (totals->profiled_cpu_us == 0) {
    return;
  }
  struct buffer text = {0};
  buffer_format(&text, "Sampled at %.0f Hz of CPU time (%" PRIu64 " asked for). Profiling took ",
                without_tie(totals_rate_hz(totals->sampling.cpu_samples, totals->profiled_cpu_us)),
                analysis->profile->runs[0].rate_hz);
  phrase_time(&text, analysis, totals->sampling.profiler_cpu_us);
  buffer_add_text(&text, " of CPU.");
  if (totals->sampling.lost_samples > 0 && !view_warns_of_lost_samples(analysis)) {
    buffer_add_text(&text, " ");
    phrase_lost_samples(&text, analysis);
  }
  screen_paragraph(screen, STYLE_PLAIN, &text);
}

/* Empty for a column that has nothing to show. */
static const char *heading_of(const struct processes_view *view, size_t column) {
  const struct analysis *analysis = view->analysis;
  switch (column) {
    case HOST_COLUMN:
      return view->shows_hosts ? headings[column] : "";
    case MEMORY_COLUMN:
      return analysis->totals.peak_resident_bytes > 0 ? headings[column] : "";
    case METRIC_COLUMN:
      return metric_headings[analysis->measure] != NULL ? metric_headings[analysis->measure] : "";
    case VERSION_COLUMN:
      return view->shows_versions ? headings[column] : "";
    case LAUNCH_COLUMN:
      return has_launches(analysis) ? headings[column] : "";
    default:
      return headings[column];
  }
}

bool processes_view_write(const struct analysis *analysis, struct screen *screen) {
  struct processes_view view = {
      .analysis = analysis,
      .table = TABLE_OF(columns),
      .start_unix_us = profile_start_unix_us(analysis->profile),
      .shows_hosts = has_several_hosts(analysis->profile),
      .shows_versions = has_several_versions(analysis->profile),
  };
  for (size_t i = 0; i < view.table.column_count; i++) {
    buffer_add_text(table_cell(&view.table, STYLE_STRONG), heading_of(&view, i));
  }
  bool is_done = true;
  if (analysis->options->process == PROFILE_ALL_PROCESSES) {
    is_done = add_family_rows(&view);
  } else {
    add_row(&view, analysis->options->process, 0);
  }
  screen_end_line(screen);
  table_finish(&view.table, screen);
  screen_end_line(screen);
  view_write_warnings(analysis, screen);
  write_sampling(analysis, screen);
  screen_sentence(screen, STYLE_FAINT, "--process=ID narrows any view to one.");
  return is_done;
}
