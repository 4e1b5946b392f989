#include "tests/unit/report/rendering.h"

#include <stdio.h>

#include "profiler/model/bytes.h"
#include "profiler/report/text/text_report.h"

void add_time(struct draft *draft, uint64_t thread, const char *frames, uint64_t cpu_us,
              uint64_t wall_us) {
  draft_sample(draft, thread, draft_stack(draft, 0, frames), cpu_us, wall_us);
}

const char *render(const struct draft *draft, struct report_options options) {
  static struct buffer text;
  struct profile profile = {0};
  assert_int_equal(draft_read_first(draft, draft->size, SIZE_MAX, &profile).error, PROFILE_OK);
  buffer_free(&text);
  assert_true(text_report_write(&profile, &options, &text));
  profile_free(&profile);
  return text.data;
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
