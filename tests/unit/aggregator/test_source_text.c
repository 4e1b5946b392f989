#include <stdlib.h>
#include <sys/stat.h>

#include "profiler/aggregator/source/source_text.h"
#include "tests/unit/aggregator/scratch.h"

static void assert_decodes(const char *file, const char *expected) {
  struct source_text text;
  assert_true(source_text_decode(&text, file, strlen(file)));
  assert_bytes_equal((struct record_bytes){text.data, text.size}, expected);
  source_text_free(&text);
}

static void every_line_ends_with_one_newline(void **state) {
  (void)state;
  assert_decodes("a\r\nb\rc\n\r\nd", "a\nb\nc\n\nd\n");
  assert_decodes("a\r", "a\n");
  assert_decodes("a\fb\n", "a\fb\n");
  assert_decodes("", "");
}

static void byte_order_mark_is_dropped(void **state) {
  (void)state;
  assert_decodes("\xef\xbb\xbf"
                 "é\n",
                 "é\n");
}

static void declared_encoding_is_converted(void **state) {
  (void)state;
  assert_decodes("# coding: latin-1\n\xe9\n", "# coding: latin-1\né\n");
  assert_decodes("# coding: Latin_1-unix\n\xe9\n", "# coding: Latin_1-unix\né\n");
  assert_decodes("# coding: latin-9\n\xa4\n", "# coding: latin-9\n€\n");
  assert_decodes("# coding: iso8859_15\n\xa4\n", "# coding: iso8859_15\n€\n");
  assert_decodes("#!x\r\n# vim: fileencoding=cp1252 :\r\n\x80",
                 "#!x\n# vim: fileencoding=cp1252 :\n€\n");
  assert_decodes("# coding: shift_jis\n\x93\xfa\\n\n", "# coding: shift_jis\n日\\n\n");
  assert_decodes("\r# coding=Windows-1251\r\xe6", "\n# coding=Windows-1251\nж\n");
  assert_decodes("# coding: euc_jp\n\xc6\xfc\n", "# coding: euc_jp\n日\n");
  assert_decodes("# coding: utf-8-sig\né\n", "# coding: utf-8-sig\né\n");
}

static void declaration_counts_only_where_python_looks(void **state) {
  (void)state;
  assert_decodes("\n\n# coding: latin-1\né\n", "\n\n# coding: latin-1\né\n");
  assert_decodes("x\n# coding: latin-1\né\n", "x\n# coding: latin-1\né\n");
  assert_decodes("f(coding=latin1)\né\n", "f(coding=latin1)\né\n");
}

static void wrong_bytes_are_replaced(void **state) {
  (void)state;
  assert_decodes("\xff|\xc0\x80|\xed\xa0\x80|😀|\xe2\x82", "�|��|���|😀|��\n");
  assert_decodes("# coding: cp1252\n\x81\x80\n", "# coding: cp1252\n�€\n");
  assert_decodes("# coding: unheard-of\n\xe9\n", "# coding: unheard-of\n�\n");
}

static void endless_line_is_cut_between_characters(void **state) {
  (void)state;
  const size_t size = (size_t)2 * SOURCE_TEXT_MAX_LINE_BYTES;
  char *file = malloc(size);
  assert_non_null(file);
  for (size_t i = 0; i < size; i++) {
    file[i] = "é"[i % 2];
  }
  file[size - 2] = '\n';
  file[size - 1] = 'x';
  struct source_text text;
  assert_true(source_text_decode(&text, file, size));
  assert_in_range(text.size, SOURCE_TEXT_MAX_LINE_BYTES - 1, SOURCE_TEXT_MAX_LINE_BYTES + 2);
  assert_string_equal(text.data + text.size - strlen("é\nx\n"), "é\nx\n");
  source_text_free(&text);
  free(file);
}

static void only_regular_files_are_read(void **state) {
  struct scratch *scratch = *state;
  struct source_text text;
  assert_int_equal(mkfifo(scratch_path(scratch, "fifo"), S_IRWXU), 0);
  assert_false(source_text_read(&text, scratch->path, SOURCE_TEXT_MAX_FILE_BYTES));
  assert_false(source_text_read(&text, scratch->folder, SOURCE_TEXT_MAX_FILE_BYTES));
  assert_false(source_text_read(&text, "/dev/zero", SOURCE_TEXT_MAX_FILE_BYTES));
  assert_true(
      source_text_read(&text, scratch_write(scratch, "a.py", "a"), SOURCE_TEXT_MAX_FILE_BYTES));
  source_text_free(&text);
}

static void assert_reads(struct scratch *scratch, const char *file, const char *expected) {
  struct source_text text;
  assert_true(
      source_text_read(&text, scratch_write(scratch, "a.py", file), SOURCE_TEXT_MAX_FILE_BYTES));
  assert_bytes_equal((struct record_bytes){text.data, text.size}, expected);
  source_text_free(&text);
}

static void only_plain_files_are_kept_as_they_are(void **state) {
  struct scratch *scratch = *state;
  assert_reads(scratch, "a\nb\n", "a\nb\n");
  assert_reads(scratch, "a\nb", "a\nb\n");
  assert_reads(scratch, "a\r\nb\r", "a\nb\n");
  assert_reads(scratch, "# coding: utf-7\n+AOk-\n", "# coding: utf-7\né\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_line_ends_with_one_newline),
      cmocka_unit_test(byte_order_mark_is_dropped),
      cmocka_unit_test(declared_encoding_is_converted),
      cmocka_unit_test(declaration_counts_only_where_python_looks),
      cmocka_unit_test(wrong_bytes_are_replaced),
      cmocka_unit_test(endless_line_is_cut_between_characters),
      SCRATCH_TEST(only_regular_files_are_read),
      SCRATCH_TEST(only_plain_files_are_kept_as_they_are),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
