#include <stdlib.h>

#include "profiler/aggregator/source/source_text.h"
#include "profiler/model/bytes.h"
#include "tests/unit/aggregator/scratch.h"

#define ELEVEN_LINES "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n"

enum {
  LINE_BYTES = 64
};

static uint32_t add_file(struct scratch *scratch, const char *name, const char *text) {
  struct source_store *store = &scratch->catalog.sources;
  uint32_t path = source_store_add_path(store, scratch_write(scratch, name, text));
  uint32_t source = source_store_refresh(store, path, UINT64_MAX);
  source_store_define(store, source);
  return source;
}

static uint32_t add_large_file(struct scratch *scratch, const char *name, size_t size) {
  char *text = calloc(size + 1, 1);
  assert_non_null(text);
  for (size_t i = 0; i < size; i++) {
    text[i] = i % LINE_BYTES == LINE_BYTES - 1 ? '\n' : '#';
  }
  uint32_t source = add_file(scratch, name, text);
  free(text);
  return source;
}

static void users_file_is_stored_whole_as_first_seen(void **state) {
  struct scratch *scratch = *state;
  uint32_t source = add_file(scratch, "app.py", ELEVEN_LINES);
  scratch_write(scratch, "app.py", "edited\n");
  source_store_cover(&scratch->catalog.sources, source, 1);
  assert_int_equal(scratch_count(scratch, RECORD_FILE), 1);
  assert_int_equal(scratch_count(scratch, RECORD_SOURCE), 1);
  assert_bytes_equal(scratch_record(scratch, RECORD_SOURCE, 1)->source.text, ELEVEN_LINES);
}

static void large_file_is_split_at_line_ends(void **state) {
  struct scratch *scratch = *state;
  const size_t size = (size_t)2 * RECORD_MAX_SIZE_BYTES;
  add_large_file(scratch, "app.py", size);
  size_t stored_size = 0;
  for (size_t number = 1, count = scratch_count(scratch, RECORD_SOURCE); number <= count;
       number++) {
    const struct record_source *source = &scratch_record(scratch, RECORD_SOURCE, number)->source;
    assert_int_equal((source->first_line - 1) * LINE_BYTES, stored_size);
    stored_size += source->text.size;
  }
  assert_int_equal(stored_size, size);
}

static void library_is_stored_only_around_named_lines(void **state) {
  struct scratch *scratch = *state;
  uint32_t source = add_file(scratch, "site-packages/a.py", ELEVEN_LINES);
  const uint64_t lines[] = {0, 10, 9, INT32_MAX};
  for (size_t i = 0; i < sizeof(lines) / sizeof(lines[0]); i++) {
    source_store_cover(&scratch->catalog.sources, source, lines[i]);
  }
  assert_int_equal(scratch_count(scratch, RECORD_SOURCE), 1);
  const struct record_source *block = &scratch_record(scratch, RECORD_SOURCE, 1)->source;
  assert_int_equal(block->first_line, 9);
  assert_bytes_equal(block->text, "9\n10\n11\n");
}

static void sampled_function_of_a_library_is_stored_whole(void **state) {
  struct scratch *scratch = *state;
  uint32_t source = add_file(scratch, "site-packages/a.py",
                             "1\n2\n3\n4\n5\n6\n7\n8\n@cached(\n  10)\nasync def f(\n  a\n):\n"
                             "  14\n\n# 16\n  17\ndef g():\n 19\n 20\n 21\n 22\n 23\n 24\n 25\n");
  source_store_cover_function(&scratch->catalog.sources, source, 9, record_text("A.f"));
  assert_int_equal(scratch_count(scratch, RECORD_SOURCE), 1);
  const struct record_source *block = &scratch_record(scratch, RECORD_SOURCE, 1)->source;
  assert_int_equal(block->first_line, 9);
  assert_true(bytes_end_with(block->text, " 24\n"));
}

static void overflow_the_cache(struct scratch *scratch) {
  const char *const names[] = {"site-packages/x.py", "site-packages/y.py", "site-packages/z.py"};
  for (size_t i = 0; i < sizeof(names) / sizeof(names[0]); i++) {
    uint32_t source = add_large_file(scratch, names[i], SOURCE_TEXT_MAX_FILE_BYTES);
    source_store_cover(&scratch->catalog.sources, source, SOURCE_TEXT_MAX_FILE_BYTES / LINE_BYTES);
  }
}

static void evicted_library_is_read_again_unless_it_was_edited(void **state) {
  struct scratch *scratch = *state;
  struct source_store *store = &scratch->catalog.sources;
  uint32_t kept = add_file(scratch, "site-packages/kept.py", ELEVEN_LINES);
  uint32_t edited = add_file(scratch, "site-packages/edited.py", ELEVEN_LINES);
  source_store_cover(store, kept, 1);
  source_store_cover(store, edited, 1);
  scratch_write(scratch, "site-packages/edited.py", "new\n" ELEVEN_LINES);
  overflow_the_cache(scratch);

  size_t count = scratch_count(scratch, RECORD_SOURCE);
  source_store_cover(store, edited, SOURCE_STORE_BLOCK_LINES + 1);
  source_store_cover(store, kept, SOURCE_STORE_BLOCK_LINES + 1);
  assert_int_equal(scratch_count(scratch, RECORD_SOURCE), count + 1);
  assert_int_equal(scratch_record(scratch, RECORD_SOURCE, count + 1)->source.file,
                   source_store_file_id(store, kept));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(users_file_is_stored_whole_as_first_seen),
      SCRATCH_TEST(large_file_is_split_at_line_ends),
      SCRATCH_TEST(library_is_stored_only_around_named_lines),
      SCRATCH_TEST(sampled_function_of_a_library_is_stored_whole),
      SCRATCH_TEST(evicted_library_is_read_again_unless_it_was_edited),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
