#include "profiler/model/bytes.h"
#include "profiler/report/text/screen.h"
#include "tests/unit/format/testing.h"

#define BAD UTF8_REPLACEMENT

static void text_is_made_safe_and_cut_by_its_width_on_a_terminal(void **state) {
  (void)state;
  static const struct {
    const char *text;
    size_t width;
    enum cut cut;
    const char *expected;
  } cases[] = {
      {"abcde", 5, CUT_END, "abcde"},
      {"abcdef", 5, CUT_END, "abcd…"},
      {"計算計算", 8, CUT_END, "計算計算"},
      {"計算計算", 6, CUT_END, "計算…"},
      {"計算計算", 4, CUT_START, "…算"},
      {"one/two/three.py", 12, CUT_START, "…/three.py"},
      {"e\xcc\x81z", 2, CUT_END, "e\xcc\x81z"},
      {"น้ำที่", 3, CUT_END, "น้ำที่"},
      {"\u1112\u1161\u11abx", 3, CUT_END, "\u1112\u1161\u11abx"},
      {"🚀🚀", 3, CUT_END, "🚀…"},
      {"🜀🜀", 2, CUT_END, "🜀🜀"},
      {"a\U000e0041", 9, CUT_END, "a" BAD},
      {"a\tb\r\n", 9, CUT_END, "a b"},
      {"\033[2J\a\x7f\xc2\x9b", 9, CUT_END, BAD "[2J" BAD BAD BAD},
      {"\xe2\x80\xae\xe2\x80\xac\xe2\x80\xa8", 9, CUT_END, BAD BAD BAD},
      {"\xff\xc0\xaf\xe8\xa8", 9, CUT_END, BAD BAD BAD BAD BAD},
      {"\xed\xa0\x80\xf4\x90\x80\x80", 9, CUT_END, BAD BAD BAD BAD BAD BAD BAD},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct buffer output = {0};
    struct screen screen = {.output = &output, .columns = 80};
    screen_write_within(&screen, STYLE_STRONG, record_text(cases[i].text), cases[i].width,
                        cases[i].cut);
    assert_string_equal(output.data, cases[i].expected);
    buffer_free(&output);
  }
}

static void paragraph_breaks_between_words(void **state) {
  (void)state;
  struct buffer output = {0};
  struct screen screen = {.output = &output, .columns = 7};
  screen_write_wrapped(&screen, STYLE_PLAIN, record_text("one two three interminable a"));
  assert_string_equal(output.data, "one two\nthree\ninterm…\na");
  buffer_free(&output);
}

static void long_command_is_continued_as_a_shell_expects(void **state) {
  (void)state;
  struct buffer output = {0};
  struct screen screen = {.output = &output, .columns = 10};
  screen_write(&screen, STYLE_PLAIN, "show");
  screen_write_argument(&screen, record_text("-a"));
  screen_write_argument(&screen, record_text("/my runs/$1.x"));
  assert_string_equal(output.data, "show -a \\\n/my\\ run\\\ns/\\$1.x");
  buffer_free(&output);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(text_is_made_safe_and_cut_by_its_width_on_a_terminal),
      cmocka_unit_test(paragraph_breaks_between_words),
      cmocka_unit_test(long_command_is_continued_as_a_shell_expects),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
