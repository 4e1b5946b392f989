#include <stdio.h>

#include "profiler/project/toml.h"
#include "tests/unit/format/testing.h"

enum {
  FOUND_SIZE = 256
};

static const char *note(void *found, const char *key, const char *text) {
  size_t size = strlen(found);
  snprintf((char *)found + size, FOUND_SIZE - size, "%s=%s;", key, text != NULL ? text : "?");
  return NULL;
}

static void values_are_found_however_they_are_written(void **state) {
  (void)state;
  static const char *const documents[] = {
      "[tool.t]\nown = [\"a\", \"b\"]",
      "\xef\xbb\xbf[tool.t]\r\nown = [\r\n  'a', # \"c\"\r\n  'b',\r\n]\r\n",
      "[ \"tool\" . 't' ] # note\n'own'=[\"\"\"\\\n  a\"\"\",\"\\u0062\"]\n",
      "[tool.t]\r# note\rown = [\"a\", \"b\"]\r",
      "[tool]\nt.own = ['a', '''\nb''']\n",
      "tool = {x = {y = [1, [2, {}]]}, t = {own = ['a', 'b']}, z = []}\n",
      ("[x]\ny = \"\"\"\n[tool.t]\nown = [\"c\"]\\\"\"\"\"\"\"\nday = 1979-05-27 07:32:00Z\n"
       "[\"tool.t\"]\nown = 'c'\n[tool.tt]\nown = 'c'\n[[tool.u]]\nz = ['[', \"#\"]\n"
       "[tool.t]\nown = ['a', 'b']\n[other]\nown = 'c'\n"),
  };
  for (size_t i = 0; i < COUNT_OF(documents); i++) {
    char found[FOUND_SIZE] = "";
    assert_null(toml_visit(record_text(documents[i]), "tool.t", note, found).reason);
    assert_string_equal(found, "own=a;own=b;");
  }
}

static void error_names_its_line(void **state) {
  (void)state;
  static const char *const documents[] = {
      "[tool.t]\nown = ['a' 'b']",
      "[tool.t]\nown = 'a\n'",
      "[tool.t]\nown = \"C:\\work\"",
      "[tool.t]\nown",
      "[tool.t]\nown = [",
      "a = 1\n[tool.t",
  };
  for (size_t i = 0; i < COUNT_OF(documents); i++) {
    char found[FOUND_SIZE] = "";
    struct toml_error error = toml_visit(record_text(documents[i]), "tool.t", note, found);
    assert_non_null(error.reason);
    assert_int_equal(error.line, 2);
  }
}

static void random_text_is_read_to_an_end(void **state) {
  (void)state;
  static const char alphabet[] = "a.=[]{},\"'\\u#\n ";
  uint64_t seed = 1;
  for (unsigned round = 0; round < 20000; round++) {
    char text[16] = "a.a=";
    char found[FOUND_SIZE] = "";
    for (size_t i = strlen(text); i < sizeof(text); i++) {
      text[i] = alphabet[random_next(&seed) % (sizeof(alphabet) - 1)];
    }
    assert_true(toml_visit((struct record_bytes){text, sizeof(text)}, "a", note, found).line <=
                sizeof(text));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(values_are_found_however_they_are_written),
      cmocka_unit_test(error_names_its_line),
      cmocka_unit_test(random_text_is_read_to_an_end),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
