#include "profiler/report/command/option_table.h"

#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/system/clock.h"

#define LARGEST_DECIMAL 1e12
#define LEAST_SPEEDUP 0.001

static const char *format_at(size_t index) {
  return report_format_at(index) != NULL ? report_format_at(index)->name : NULL;
}

static const char *view_at(size_t index) {
  static const char *const names[REPORT_VIEW_COUNT + 1] = {
      [REPORT_VIEW_SUMMARY] = "summary",   [REPORT_VIEW_TREE] = "tree",
      [REPORT_VIEW_LINES] = "lines",       [REPORT_VIEW_PROCESSES] = "processes",
      [REPORT_VIEW_THREADS] = "threads",   [REPORT_VIEW_LABELS] = "labels",
      [REPORT_VIEW_FINDINGS] = "findings", [REPORT_VIEW_STACKS] = "stacks",
      [REPORT_VIEW_PATH] = "path",         [REPORT_VIEW_TASKS] = "tasks",
  };
  return names[index];
}

static const char *metric_at(size_t index) {
  return report_metric_name((enum report_metric)index);
}

static void choose_format(struct command_options *options, size_t index) {
  options->format = report_format_at(index);
}

static void choose_view(struct command_options *options, size_t index) {
  options->report.view = (enum report_view)index;
  options->has_view = true;
}

static void choose_metric(struct command_options *options, size_t index) {
  options->report.metric = (enum report_metric)index;
}

static bool set_output(struct command_options *options, const char *value) {
  options->output_path = strcmp(value, "-") != 0 ? value : NULL;
  return true;
}

static bool parse_id(const char *text, uint32_t most, uint32_t *id) {
  char *end;
  unsigned long long number = strtoull(text, &end, 10);
  *id = (uint32_t)number;
  return text[0] >= '0' && text[0] <= '9' && *end == '\0' && number >= 1 && number <= most;
}

static bool set_process(struct command_options *options, const char *value) {
  return parse_id(value, UINT32_MAX, &options->report.process);
}

static bool set_pid(struct command_options *options, const char *value) {
  return parse_id(value, INT32_MAX, &options->pid);
}

static bool set_label(struct command_options *options, const char *value) {
  options->selection.label = value;
  return true;
}

static bool set_thread(struct command_options *options, const char *value) {
  options->selection.thread = value;
  return true;
}

static bool set_focus(struct command_options *options, const char *value) {
  options->selection.focus = value;
  return true;
}

static bool add_own(struct command_options *options, const char *value) {
  return ownership_add(&options->report.ownership, record_text(value), true);
}

static bool add_library(struct command_options *options, const char *value) {
  return ownership_add(&options->report.ownership, record_text(value), false);
}

/* Plain digits with at most one point, which the unit may follow. */
static bool parse_decimal(const char *text, const char *unit, double *number) {
  const char *digits_end = text + strspn(text, "0123456789.");
  char *end;
  *number = strtod(text, &end);
  return end > text && end == digits_end && (*end == '\0' || strcmp(end, unit) == 0) &&
         *number <= LARGEST_DECIMAL;
}

static bool parse_seconds(const char *text, uint64_t *time_us) {
  double seconds;
  bool is_valid = parse_decimal(text, "s", &seconds);
  *time_us = is_valid ? (uint64_t)(seconds * 2 * US_PER_S + 1) / 2 : 0;
  return is_valid;
}

static bool set_since(struct command_options *options, const char *value) {
  return parse_seconds(value, &options->selection.from_us);
}

static bool set_until(struct command_options *options, const char *value) {
  return parse_seconds(value, &options->selection.until_us) && options->selection.until_us > 0;
}

static bool set_base(struct command_options *options, const char *value) {
  options->base_path = value;
  return true;
}

static bool set_limit(struct command_options *options, const char *value) {
  options->has_limit = true;
  return parse_decimal(value, "%", &options->limit_percent);
}

static bool set_count(uint32_t *count, const char *text) {
  double number;
  bool is_valid = *count == 0 && strchr(text, '.') == NULL && parse_decimal(text, "", &number) &&
                  number >= 1 && number <= WHAT_IF_MAX_COUNT;
  *count = is_valid ? (uint32_t)number : 0;
  return is_valid;
}

static bool add_what_if(struct command_options *options, const char *value) {
  struct what_if *what_if = &options->report.what_if;
  const char *colon = strrchr(value, ':');
  if (colon == NULL || colon == value) {
    return false;
  }
  struct speedup speedup = {.function = {value, (size_t)(colon - value)}};
  if (!bytes_end_with(record_text(colon), "x")) {
    return (bytes_equal(speedup.function, "workers") && set_count(&what_if->workers, colon + 1)) ||
           (bytes_equal(speedup.function, "cores") && set_count(&what_if->cores, colon + 1));
  }
  if (what_if->speedup_count == WHAT_IF_MAX_SPEEDUPS ||
      !parse_decimal(colon + 1, "x", &speedup.factor) || speedup.factor < LEAST_SPEEDUP) {
    return false;
  }
  what_if->speedups[what_if->speedup_count++] = speedup;
  return true;
}

static const struct command_option table[] = {
    {.name = "--view",
     .choice_at = view_at,
     .choose = choose_view,
     .help = "What the text shows. Default: summary."},
    {.name = "--pid",
     .value_name = "PID",
     .set = set_pid,
     .help = "The stacks of a running Python and its descendants."},
    {.name = "--metric",
     .choice_at = metric_at,
     .choose = choose_metric,
     .help = "The last three need --prof-memory. Default: cpu."},
    {.name = "--process",
     .value_name = "ID",
     .set = set_process,
     .help = "Only this process. --view=processes lists the ids."},
    {.name = "--label",
     .value_name = "NAME",
     .set = set_label,
     .help = "Only this label or test. --view=labels lists them."},
    {.name = "--thread",
     .value_name = "NAME",
     .set = set_thread,
     .help = "Only the threads of this name or id. See --view=threads."},
    {.name = "--focus",
     .value_name = "FUNCTION",
     .set = set_focus,
     .help = "Only what runs inside it. The tree starts there."},
    {.name = "--since",
     .value_name = "SECONDS",
     .set = set_since,
     .help = "Only from this long after the run's start."},
    {.name = "--until",
     .value_name = "SECONDS",
     .set = set_until,
     .help = "Only until this long after the run's start."},
    {.name = "--own",
     .value_name = "NAME",
     .set = add_own,
     .help = "Count this package or folder as your code. Repeats."},
    {.name = "--library",
     .value_name = "NAME",
     .set = add_library,
     .help = "Count this package or folder as not yours. Repeats."},
    {.name = "--what-if",
     .value_name = "workers:N|cores:N|FUNCTION:Kx",
     .set = add_what_if,
     .limits = "with one whole N from 1 to 4096 for each, and K of at least 0.001",
     .help = "Predict the elapsed time. Repeats, and combines."},
    {.name = "--all-frames",
     .flag_offset = offsetof(struct command_options, report.shows_all_frames),
     .help = "Do not fold library frames and plumbing."},
    {.name = "--format",
     .choice_at = format_at,
     .choose = choose_format,
     .help = "Default: from the name given to -o, else text."},
    {.name = "--output",
     .short_name = "-o",
     .value_name = "FILE",
     .takes_path = true,
     .set = set_output,
     .help = "Write the report to a file."},
    {.name = "--open",
     .flag_offset = offsetof(struct command_options, wants_browser),
     .help = "Open the HTML report in a browser."},
    {.name = "--live",
     .flag_offset = offsetof(struct command_options, wants_live),
     .help = "Watch a running job, as top does."},
    {.name = "--diff",
     .value_name = "BASE",
     .takes_path = true,
     .set = set_base,
     .help = "Compare with an earlier profile."},
    {.name = "--fail-over",
     .value_name = "PERCENT",
     .set = set_limit,
     .help = "With --diff: status 1 if the total grew by more."},
    {.name = "--help",
     .short_name = "-h",
     .flag_offset = offsetof(struct command_options, wants_help),
     .help = "Show this help."},
    {.name = "--version",
     .flag_offset = offsetof(struct command_options, wants_version),
     .help = "Show the version."},
};

const struct command_option *command_option_at(size_t index) {
  return index < sizeof(table) / sizeof(table[0]) ? &table[index] : NULL;
}

bool command_option_takes_value(const struct command_option *option) {
  return option->choice_at != NULL || option->set != NULL;
}

void command_option_add_syntax(struct buffer *text, const struct command_option *option) {
  buffer_format(text, "%s%s", option->name, command_option_takes_value(option) ? "=" : "");
  buffer_add_text(text, option->value_name != NULL ? option->value_name : "");
  for (size_t i = 0; option->choice_at != NULL && option->choice_at(i) != NULL; i++) {
    buffer_format(text, "%s%s", i > 0 ? "|" : "", option->choice_at(i));
  }
}
