/* Which text a function gets when its file changes. Every file here is newer than its process. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "profiler/model/bytes.h"
#include "profiler/system/clock.h"
#include "tests/unit/aggregator/scratch.h"

#define FIRST "def work():\n    one()\ndef rest():\n    pass\n"
#define SECOND "def work():\n    two(2)\ndef rest():\n    pass\n"
#define CACHE "__pycache__/app.cpython-312.pyc"

/* Gives the file an old time, and writes the cache that Python would after importing it. */
static void import(struct scratch *scratch, const char *text) {
  const uint32_t header[] = {0x0a0d0dcb, 0, 1000, (uint32_t)strlen(text)};
  const struct timespec times[] = {{.tv_sec = 1000}, {.tv_sec = 1000}};
  assert_int_equal(utimensat(AT_FDCWD, scratch_write(scratch, "app.py", text), times, 0), 0);
  FILE *cache = fopen(scratch_write(scratch, CACHE, ""), "wb");
  assert_non_null(cache);
  assert_int_equal(fwrite(header, sizeof(header), 1, cache), 1);
  assert_int_equal(fclose(cache), 0);
}

/* The text of the file that the function is given, which is empty if it has none. */
static struct record_bytes text_for(struct scratch *scratch, const char *name, uint32_t line,
                                    uint64_t fingerprint) {
  struct catalog_code file =
      catalog_file(&scratch->catalog, record_text(scratch_path(scratch, "app.py")), "");
  struct source_claim claim = {
      .first_line = line, .name = record_text(name), .fingerprint = fingerprint, .started_us = 1};
  uint32_t id = catalog_version(&scratch->catalog, file, claim).id;
  assert_int_not_equal(id, 0);
  for (size_t i = scratch_count(scratch, RECORD_SOURCE); i >= 1; i--) {
    const struct record_source *source = &scratch_record(scratch, RECORD_SOURCE, i)->source;
    if (source->file == id) {
      return source->text;
    }
  }
  return record_text("");
}

static void file_that_is_edited_before_its_first_sample_gives_no_text(void **state) {
  import(*state, FIRST);
  scratch_write(*state, "app.py", SECOND);
  assert_bytes_equal(text_for(*state, "work", 1, 1), "");
}

static void file_that_is_edited_later_keeps_the_text_that_was_imported(void **state) {
  import(*state, FIRST);
  assert_bytes_equal(text_for(*state, "rest", 3, 1), FIRST);
  scratch_write(*state, "app.py", SECOND);
  assert_bytes_equal(text_for(*state, "work", 1, 1), FIRST);
}

static void reloaded_function_gets_the_new_text(void **state) {
  import(*state, FIRST);
  assert_bytes_equal(text_for(*state, "work", 1, 1), FIRST);
  import(*state, SECOND);
  assert_bytes_equal(text_for(*state, "work", 1, 2), SECOND);
  assert_bytes_equal(text_for(*state, "rest", 3, 1), FIRST);
  import(*state, "\n" SECOND);
  assert_bytes_equal(text_for(*state, "work", 2, 2), "\n" SECOND);
}

static void function_that_may_be_from_either_version_gets_no_text(void **state) {
  import(*state, FIRST);
  assert_bytes_equal(text_for(*state, "rest", 3, 1), FIRST);
  import(*state, SECOND);
  assert_bytes_equal(text_for(*state, "work", 1, 1), "");
}

static void generated_code_gets_no_text_of_the_file_that_it_names(void **state) {
  import(*state, FIRST);
  assert_bytes_equal(text_for(*state, "<module>", 1, 1), FIRST);
  assert_bytes_equal(text_for(*state, "<module>", 1, 2), "");
  assert_bytes_equal(text_for(*state, "wor", 1, 1), "");
  assert_bytes_equal(text_for(*state, "one", 2, 1), "");
  assert_bytes_equal(text_for(*state, "<lambda>", 2, 1), "");
  assert_bytes_equal(text_for(*state, "work", 900, 1), "");
}

static void processes_and_files_do_not_stand_in_each_others_way(void **state) {
  struct scratch *scratch = *state;
  for (uint32_t process = 1; process <= 4; process++) {
    for (char name[] = "a.py"; name[0] <= 'd'; name[0]++) {
      const char *path =
          process == 1 ? scratch_write(scratch, name, FIRST) : scratch_path(scratch, name);
      struct source_claim claim = {.first_line = 1,
                                   .name = record_text("<module>"),
                                   .fingerprint = (uint64_t)name[0],
                                   .process = process,
                                   .started_us = clock_monotonic_us()};
      catalog_version(&scratch->catalog, catalog_file(&scratch->catalog, record_text(path), ""),
                      claim);
    }
  }
  assert_int_equal(scratch_count(scratch, RECORD_FILE), 4);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(file_that_is_edited_before_its_first_sample_gives_no_text),
      SCRATCH_TEST(file_that_is_edited_later_keeps_the_text_that_was_imported),
      SCRATCH_TEST(reloaded_function_gets_the_new_text),
      SCRATCH_TEST(function_that_may_be_from_either_version_gets_no_text),
      SCRATCH_TEST(generated_code_gets_no_text_of_the_file_that_it_names),
      SCRATCH_TEST(processes_and_files_do_not_stand_in_each_others_way),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
