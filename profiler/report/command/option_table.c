#include "profiler/report/command/option_table.h"

#include <stdlib.h>

static const char *format_at(size_t index) {
  return report_format_at(index) != NULL ? report_format_at(index)->name : NULL;
}

static const char *view_at(size_t index) {
  static const char *const names[REPORT_VIEW_COUNT + 1] = {
      [REPORT_VIEW_SUMMARY] = "summary",
      [REPORT_VIEW_TREE] = "tree",
      [REPORT_VIEW_LINES] = "lines",
      [REPORT_VIEW_PROCESSES] = "processes",
  };
  return names[index];
}

static const char *metric_at(size_t index) {
  static const char *const names[REPORT_METRIC_COUNT + 1] = {
      [REPORT_METRIC_CPU] = "cpu",     [REPORT_METRIC_WALL] = "wall",
      [REPORT_METRIC_AWAIT] = "await", [REPORT_METRIC_ALLOCATED] = "allocated",
      [REPORT_METRIC_PEAK] = "peak",   [REPORT_METRIC_LIVE] = "live",
  };
  return names[index];
}

static void choose_format(struct command_options *options, size_t index) {
  options->format = report_format_at(index);
}

static void choose_view(struct command_options *options, size_t index) {
  options->report.view = (enum report_view)index;
}

static void choose_metric(struct command_options *options, size_t index) {
  options->report.metric = (enum report_metric)index;
}

static bool set_output(struct command_options *options, const char *value) {
  options->output_path = strcmp(value, "-") != 0 ? value : NULL;
  return true;
}

static bool set_process(struct command_options *options, const char *value) {
  char *end;
  unsigned long long id = strtoull(value, &end, 10);
  options->report.process = (uint32_t)id;
  return value[0] >= '0' && value[0] <= '9' && *end == '\0' && id >= 1 && id <= UINT32_MAX;
}

static const struct command_option table[] = {
    {.name = "--view",
     .choice_at = view_at,
     .choose = choose_view,
     .help = "What the text shows. Default: summary."},
    {.name = "--metric",
     .choice_at = metric_at,
     .choose = choose_metric,
     .help = "Wall time includes waiting. Default: cpu."},
    {.name = "--process",
     .value_name = "ID",
     .set = set_process,
     .help = "Only this process. --view=processes lists the ids."},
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
