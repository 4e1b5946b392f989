/* The summary's warnings, and the command that shows more of the same selection. */
#include <inttypes.h>

#include "profiler/report/text/summary.h"
#include "profiler/report/text/views.h"
#include "profiler/system/clock.h"

/* Frees the option. */
static void write_option(struct screen *screen, struct buffer *option) {
  screen_write_argument(screen, buffer_bytes(option));
  screen->output->has_failed = screen->output->has_failed || option->has_failed;
  buffer_free(option);
}

static void write_named_option(struct screen *screen, const char *name, const char *value) {
  if (value != NULL) {
    struct buffer option = {0};
    buffer_format(&option, "%s=%s", name, value);
    write_option(screen, &option);
  }
}

static void write_selection(const struct analysis *analysis, struct screen *screen) {
  const struct profile_selection *selection = &analysis->profile->selection;
  struct buffer option = {0};
  if (analysis->options->process != PROFILE_ALL_PROCESSES) {
    buffer_format(&option, "--process=%" PRIu32, analysis->options->process);
    write_option(screen, &option);
  }
  write_named_option(screen, "--label", selection->label);
  write_named_option(screen, "--thread", selection->thread);
  write_named_option(screen, "--focus", selection->focus);
  const struct ownership *given = &analysis->options->ownership;
  for (size_t i = 0; i < given->count; i++) {
    write_named_option(screen, given->rules[i].is_own ? "--own" : "--library",
                       given->rules[i].name);
  }
  if (selection->from_us != 0) {
    buffer_format(&option, "--since=%.10g", (double)selection->from_us / US_PER_S);
    write_option(screen, &option);
  }
  if (selection->until_us != 0) {
    buffer_format(&option, "--until=%.10g", (double)selection->until_us / US_PER_S);
    write_option(screen, &option);
  }
}

static enum report_metric suggested_metric(const struct summary *summary) {
  if (!summary->mostly_waits || summary->waits.count == 0) {
    return summary->analysis->options->metric;
  }
  bool has_awaits = summary->waits.items[0].amounts.of[MEASURE_AWAIT] > 0;
  return has_awaits ? REPORT_METRIC_AWAIT : REPORT_METRIC_WALL;
}

static void write_next_command(const struct summary *summary, bool lacks_findings,
                               struct screen *screen) {
  const struct report_options *options = summary->analysis->options;
  screen_write(screen, STYLE_FAINT, "More:");
  screen_write_argument(screen, record_text(REPORT_COMMAND_NAME));
  bool is_stuck = hangs_dominate(&summary->findings.hangs, summary->analysis->profile);
  const char *view = is_stuck ? "--view=stacks" : "--view=tree";
  screen_write_argument(screen, record_text(lacks_findings ? "--view=findings" : view));
  if (!lacks_findings && !is_stuck && suggested_metric(summary) != REPORT_METRIC_CPU) {
    struct buffer option = {0};
    buffer_format(&option, "--metric=%s", report_metric_name(suggested_metric(summary)));
    write_option(screen, &option);
  }
  write_selection(summary->analysis, screen);
  for (size_t i = 0; i < options->shown_path_count; i++) {
    screen_write_argument(screen, record_text(options->shown_paths[i]));
  }
  screen_end_line(screen);
}

void summary_write_footer(const struct summary *summary, bool lacks_findings,
                          struct screen *screen) {
  screen_end_line(screen);
  view_write_warnings_beside(summary->analysis, &summary->findings.hangs, screen);
  write_next_command(summary, lacks_findings, screen);
}
