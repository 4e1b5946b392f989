/* The answer to --what-if. */
#include <inttypes.h>
#include <math.h>

#include "profiler/report/prediction/predictor.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/views.h"

/* A change of less than this share is within one run's difference from the next. */
#define LEAST_CHANGE 0.02

static const struct column columns[] = {
    {COLUMN_NUMBER, PHRASE_TIME_WIDTH, false},
    {COLUMN_TEXT, 20, false},
};

static void add_count(struct buffer *text, uint32_t count, const char *noun, double recorded) {
  buffer_format(text, "%" PRIu32 " %s%s", count, noun, count == 1 ? "" : "s");
  if (isfinite(recorded)) {
    buffer_format(text, " instead of %g", recorded);
  }
}

static void add_question(struct buffer *text, const struct what_if *what_if,
                         const struct prediction *prediction) {
  const char *separator = "With ";
  if (what_if->workers != 0) {
    buffer_add_text(text, separator);
    add_count(text, what_if->workers, "worker", prediction->recorded_workers);
    separator = ", and ";
  }
  if (what_if->cores != 0) {
    buffer_add_text(text, separator);
    add_count(text, what_if->cores, "core", prediction->recorded_cores);
    separator = ", and ";
  } else if (what_if->workers != 0 && isfinite(prediction->recorded_cores)) {
    buffer_format(text, ", on the same %g core%s", prediction->recorded_cores,
                  prediction->recorded_cores > 1 ? "s" : "");
  }
  for (size_t i = 0; i < what_if->speedup_count; i++) {
    buffer_add_text(text, separator);
    buffer_add(text, what_if->speedups[i].function);
    buffer_format(text, " %g times as fast", what_if->speedups[i].factor);
    separator = ", and ";
  }
}

static void add_change(struct buffer *text, const struct analysis *analysis,
                       uint64_t predicted_us) {
  uint64_t recorded_us = analysis->totals.elapsed_us;
  bool is_less = predicted_us < recorded_us;
  uint64_t change_us = is_less ? recorded_us - predicted_us : predicted_us - recorded_us;
  if ((double)change_us <= LEAST_CHANGE * (double)recorded_us) {
    buffer_add_text(text, "about the same as now");
    return;
  }
  phrase_time(text, analysis, change_us);
  buffer_add_text(text, is_less ? " less than now" : " more than now");
}

bool prediction_view_write(const struct analysis *analysis, struct screen *screen) {
  const struct prediction *prediction = &analysis->options->prediction;
  struct buffer question = {0};
  screen_end_line(screen);
  add_question(&question, &analysis->options->what_if, prediction);
  screen_paragraph(screen, STYLE_STRONG, &question);
  struct table table = TABLE_OF(columns);
  phrase_time(table_cell(&table, STYLE_STRONG), analysis, prediction->elapsed_us);
  struct buffer *text = table_cell(&table, STYLE_PLAIN);
  buffer_add_text(text, "wall, likely ");
  phrase_time(text, analysis, prediction->low_us);
  buffer_add_text(text, " to ");
  phrase_time(text, analysis, prediction->high_us);
  buffer_add_text(text, ": ");
  add_change(text, analysis, prediction->elapsed_us);
  table_finish(&table, screen);
  screen_end_line(screen);
  for (uint32_t doubt = 1; doubt <= prediction->doubts; doubt <<= 1) {
    if ((prediction->doubts & doubt) != 0) {
      screen_sentence(screen, STYLE_PLAIN, doubt_text((enum doubt)doubt));
    }
  }
  screen_sentence(screen, STYLE_FAINT,
                  "This is a replay of the run. It cannot know memory bandwidth, or a remote "
                  "server's capacity.");
  return true;
}
