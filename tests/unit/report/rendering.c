#include "tests/unit/report/rendering.h"

#include <stdio.h>
#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/report/text/glyph.h"
#include "profiler/report/text/text_report.h"

void add_time(struct draft *draft, uint64_t thread, const char *frames, uint64_t cpu_us,
              uint64_t wall_us) {
  draft_sample(draft, thread, draft_stack(draft, 0, frames), cpu_us, wall_us);
}

uint64_t add_context(struct draft *draft, const char *frames, enum activity activity,
                     uint64_t label) {
  struct record_context context = {
      .stack = draft_stack(draft, 0, frames), .label = label, .activity = activity};
  return draft_context(draft, context);
}

uint64_t add_label(struct draft *draft, uint64_t outer, const char *name) {
  uint64_t function = DRAFT_ADD(draft, RECORD_FUNCTION, .function = {.name = record_text(name)});
  return DRAFT_ADD(draft, RECORD_STACK, .stack = {outer, function});
}

const char *render_profile(const struct profile *profile, struct report_options options) {
  static struct buffer text;
  buffer_free(&text);
  assert_true(text_report_write(profile, &options, &text));
  return text.data;
}

const char *render(const struct draft *draft, struct report_options options) {
  struct profile profile = {0};
  assert_int_equal(draft_read_first(draft, draft->size, SIZE_MAX, &profile).error, PROFILE_OK);
  const char *text = render_profile(&profile, options);
  profile_free(&profile);
  return text;
}

static bool holds_words(struct record_bytes line, struct record_bytes words) {
  while (words.size > 0) {
    char word[256];
    struct record_bytes part = bytes_take_part(&words, "*");
    snprintf(word, sizeof(word), "%.*s", (int)part.size, part.data);
    size_t offset = bytes_find(line, word);
    if (offset == BYTES_NOT_FOUND) {
      return false;
    }
    line = bytes_from(line, offset + part.size);
  }
  return true;
}

const char *assert_line(const char *text, const char *words) {
  for (struct record_bytes rest = record_text(text); rest.size > 0;) {
    struct record_bytes line = bytes_take_part(&rest, "\n");
    if (holds_words(line, record_text(words))) {
      return line.data;
    }
  }
  fprintf(stderr, "%s", text);
  fail_msg("no line has %s", words);
  return text;
}

void assert_lacks(const char *text, const char *word) {
  if (strstr(text, word) != NULL) {
    fprintf(stderr, "%s", text);
    fail_msg("found %s", word);
  }
}

static size_t count_lines_within(const char *text, size_t columns) {
  size_t count = 0;
  for (struct record_bytes rest = record_text(text); rest.size > 0; count++) {
    assert_in_range(glyph_measure(bytes_take_part(&rest, "\n"), SIZE_MAX), 0, columns);
  }
  return count;
}

void assert_views_fit(const struct profile *profile) {
  for (unsigned i = 0; i < REPORT_VIEW_COUNT * REPORT_METRIC_COUNT; i++) {
    struct report_options options = {.view = i % REPORT_VIEW_COUNT,
                                     .metric = i / REPORT_VIEW_COUNT};
    for (options.columns = 1; options.columns <= 130; options.columns += 1 + options.metric) {
      const char *text = render_profile(profile, options);
      size_t line_count = count_lines_within(text, options.columns);
      assert_lacks(text, "\033");
      assert_lacks(text, " \n");
      assert_true(options.view != REPORT_VIEW_SUMMARY || options.columns < 40 || line_count < 24);
    }
  }
}
