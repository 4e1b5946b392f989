#include "runtime/python/line_table.h"
#include "tests/unit/format/testing.h"

enum {
  FIRST_LINE = 100
};

static int64_t line_at(enum line_table_format format, const uint8_t *table, size_t size,
                       size_t offset, size_t piece_size) {
  struct line_search search = {.format = format, .wanted_offset = offset, .line = FIRST_LINE};
  for (size_t done = 0; done < size; done += piece_size) {
    if (line_search_feed(&search, table + done,
                         size - done < piece_size ? size - done : piece_size)) {
      break;
    }
  }
  return search.line;
}

static void locations_give_lines_however_the_table_is_cut(void **state) {
  (void)state;
  static const uint8_t table[] = {
      0x80, 0x12,                               /* 1 unit, short form */
      0xd9, 0x04, 0x08,                         /* 2 units, one line further */
      0xf8,                                     /* 1 unit, no line */
      0xf0, 0x50, 0x06, 0x00, 0x41, 0x01, 0x05, /* 1 unit, long form, 200 lines further */
      0xe8, 0x07,                               /* 1 unit, no columns, 3 lines back */
  };
  static const int64_t lines[] = {100, 101, 101, 101, 301, 298};
  for (size_t piece_size = 1; piece_size <= sizeof(table); piece_size++) {
    for (size_t unit = 0; unit < COUNT_OF(lines); unit++) {
      assert_int_equal(line_at(LINE_TABLE_LOCATIONS, table, sizeof(table), 2 * unit, piece_size),
                       lines[unit]);
    }
  }
}

static void pairs_give_lines_however_the_table_is_cut(void **state) {
  (void)state;
  /* A jump of 130 lines takes two pairs. Then come no line, and two lines back. */
  static const uint8_t table[] = {4, 1, 0, 127, 2, 3, 2, 0x80, 2, 0xfe};
  static const int64_t lines[] = {101, 101, 231, 231, 229};
  for (size_t piece_size = 1; piece_size <= sizeof(table); piece_size++) {
    for (size_t unit = 0; unit < COUNT_OF(lines); unit++) {
      assert_int_equal(line_at(LINE_TABLE_PAIRS, table, sizeof(table), 2 * unit, piece_size),
                       lines[unit]);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(locations_give_lines_however_the_table_is_cut),
      cmocka_unit_test(pairs_give_lines_however_the_table_is_cut),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
