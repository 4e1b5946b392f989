#include <inttypes.h>

#include "profiler/model/bytes.h"
#include "profiler/report/text/hosts.h"
#include "profiler/report/text/parts.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/views.h"

/* On a narrow screen the last word is dropped, so that it does not take a line of its own. */
static void add_last_word(struct buffer *text, const struct screen *screen, const char *word) {
  bool would_wrap = text->size <= screen->columns && text->size + strlen(word) > screen->columns;
  buffer_add_text(text, would_wrap ? "" : word);
}

/* With --label and the like the title gives their total, not the time and memory of the whole run.
 */
static void add_selected_total(struct buffer *text, const struct analysis *analysis) {
  const struct profile_selection *selection = &analysis->profile->selection;
  phrase_time(text, analysis, analysis->totals.time.cpu_us);
  buffer_add_text(text, " CPU");
  if (selection->focus != NULL) {
    buffer_format(text, " in %s", selection->focus);
  }
  if (selection->thread != NULL) {
    buffer_format(text, " on the thread %s", selection->thread);
  }
  if (selection->label != NULL) {
    buffer_format(text, " under the label %s", selection->label);
  }
}

static void add_totals(struct buffer *text, const struct analysis *analysis,
                       const struct screen *screen) {
  const struct overall_totals *totals = &analysis->totals;
  phrase_time(text, analysis, totals->elapsed_us);
  buffer_add_text(text, " wall");
  buffer_add_text(text, profile_is_attached(analysis->profile) ? " (attached)" : "");
  if (totals->paused_us > 0) {
    buffer_add_text(text, " (");
    phrase_time(text, analysis, totals->paused_us);
    buffer_add_text(text, " paused)");
  }
  buffer_add_text(text, ", ");
  phrase_time(text, analysis, totals->time.cpu_us);
  buffer_add_text(text, " CPU");
  if (analysis->recorded_us > 0) {
    double cores = (double)totals->time.cpu_us / (double)analysis->recorded_us;
    buffer_format(text, ", %.*f cores", cores < 0.1 ? 2 : 1, without_tie(cores));
    add_last_word(text, screen, " busy");
  }
  if (totals->peak_resident_bytes > 0) {
    buffer_add_text(text, ", ");
    phrase_bytes(text, totals->peak_resident_bytes);
    buffer_add_text(text, " peak");
    add_last_word(text, screen, " memory");
  }
}

void view_write_title(const struct analysis *analysis, struct screen *screen) {
  const struct profile_selection *selection = &analysis->profile->selection;
  struct buffer text = {0};
  buffer_add_text(&text, "profpython: ");
  if (analysis->options->process != PROFILE_ALL_PROCESSES) {
    buffer_format(&text, "process %" PRIu32 ", ", analysis->options->process);
  }
  if (profile_selection_has_span(selection)) {
    buffer_add_text(&text, "from ");
    phrase_time(&text, analysis, selection->from_us);
    buffer_add_text(&text, " on, ");
  }
  if (profile_selection_picks_samples(selection)) {
    add_selected_total(&text, analysis);
  } else {
    add_totals(&text, analysis, screen);
  }
  screen_paragraph(screen, STYLE_STRONG, &text);
  hosts_write_line(analysis, screen);
}

static void write_if_it_fits(struct screen *screen, const char *separator,
                             struct record_bytes text) {
  if (text.size > 0 && strlen(separator) + text.size <= screen_room(screen)) {
    screen_write(screen, STYLE_FAINT, separator);
    screen_write_within(screen, STYLE_FAINT, text, text.size, CUT_END);
  }
}

static void begin_heading(struct screen *screen, const char *heading, const char *measure) {
  screen_end_line(screen);
  screen_write(screen, STYLE_STRONG, heading);
  write_if_it_fits(screen, ", ", record_text(measure));
}

void view_write_heading(struct screen *screen, const char *heading, const char *measure) {
  begin_heading(screen, heading, measure);
  screen_end_line(screen);
}

void view_write_remarked_heading(struct screen *screen, const char *heading, enum measure measure,
                                 struct buffer *remark) {
  begin_heading(screen, heading, phrase_measure(measure));
  write_if_it_fits(screen, ": ", buffer_bytes(remark));
  screen_end_line(screen);
  screen->output->has_failed = screen->output->has_failed || remark->has_failed;
  buffer_free(remark);
}

void view_write_split_heading(const struct analysis *analysis, struct screen *screen,
                              const char *heading, enum measure measure) {
  struct buffer split = {0};
  parts_add_split(&split, measure, &analysis->sums);
  /* The smallest parts come last, and give way where the line is short. */
  size_t used = strlen(heading) + strlen(", ") + strlen(phrase_measure(measure)) + strlen(": ");
  while (used + split.size > screen->columns && bytes_contain(buffer_bytes(&split), ",")) {
    split.size -= bytes_last_part(buffer_bytes(&split), ",").size + 1;
  }
  view_write_remarked_heading(screen, heading, measure, &split);
}

void view_write_omissions(const struct analysis *analysis, struct screen *screen,
                          const char *least_share) {
  struct buffer text = {0};
  buffer_format(&text, "Rows under %s are left out.", least_share);
  if (!analysis->options->shows_all_frames) {
    bool is_wall = analysis->options->metric == REPORT_METRIC_WALL;
    buffer_format(&text, " --all-frames adds library frames%s and helpers.",
                  is_wall ? ", idle workers" : "");
  }
  screen_end_line(screen);
  view_write_warnings(analysis, screen);
  screen_paragraph(screen, STYLE_FAINT, &text);
}
