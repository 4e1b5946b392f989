/* Reads this test's own executable. */
#include "tests/unit/aggregator/scratch.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "profiler/format/hash.h"
#include "profiler/format/native_capture.h"
#include "profiler/native/library_file.h"

#define OWN_PATH "/proc/self/exe"

enum {
  COPIED_BYTES = 8 * NATIVE_FINGERPRINT_BYTES
};

static char first_bytes[COPIED_BYTES];

static uint64_t own_fingerprint(void) {
  FILE *file = fopen(OWN_PATH, "rb");
  assert_int_equal(fread(first_bytes, 1, sizeof(first_bytes), file), sizeof(first_bytes));
  (void)fclose(file);
  return hash_bytes(0, first_bytes, NATIVE_FINGERPRINT_BYTES);
}

static uint64_t in_file(uintptr_t address) {
  return address - _r_debug.r_map->l_addr;
}

__attribute__((noinline)) static uint64_t find_return_address(void) {
  return in_file((uintptr_t)__builtin_return_address(0));
}

static void a_function_has_a_name_and_a_rule(void **state) {
  (void)state;
  struct library_file *file = library_file_open(OWN_PATH, own_fingerprint());
  uint64_t start = in_file((uintptr_t)find_return_address);
  char *name = library_file_name_function(file, start + 1);
  assert_string_equal(name, "find_return_address");
  assert_int_equal(library_file_find_function(file, start + 1), start);
  struct frame_rule rule;
  assert_true(library_file_find_rule(file, start, &rule));
  assert_int_equal(rule.formulas[FRAME_STACK].base, FRAME_STACK);
  assert_false(rule.is_outermost);
  assert_false(library_file_find_rule(file, 1, &rule));
  assert_null(library_file_name_function(file, 1));
  free(name);
  library_file_close(file);
}

static void a_return_address_follows_a_call(void **state) {
  (void)state;
  struct library_file *file = library_file_open(OWN_PATH, own_fingerprint());
  uint64_t (*volatile pointer)(void) = find_return_address;
  uint64_t target = 0;
  assert_int_equal(library_file_find_call(file, pointer(), &target), CALL_SITE_INDIRECT);
  assert_int_equal(library_file_find_call(file, find_return_address(), &target), CALL_SITE_DIRECT);
  assert_int_equal(target, in_file((uintptr_t)find_return_address));
  assert_int_equal(library_file_find_call(file, target, &target), CALL_SITE_NONE);
  library_file_close(file);
}

static void only_the_loaded_file_is_read(void **state) {
  assert_null(library_file_open(OWN_PATH, own_fingerprint() + 1));
  assert_null(library_file_open(scratch_path(*state, "missing"), 0));
  assert_null(library_file_open(scratch_write(*state, "text", "no library"), 0));
  const char *pipe = scratch_path(*state, "pipe");
  assert_int_equal(mkfifo(pipe, S_IRWXU), 0);
  assert_null(library_file_open(pipe, 0));
}

static void a_file_that_is_cut_short_tells_nothing(void **state) {
  uint64_t fingerprint = own_fingerprint();
  const char *path = scratch_path(*state, "cut");
  FILE *copy = fopen(path, "wb");
  assert_int_equal(fwrite(first_bytes, 1, sizeof(first_bytes), copy), sizeof(first_bytes));
  (void)fclose(copy);
  struct library_file *file = library_file_open(path, fingerprint);
  struct frame_rule rule;
  uint64_t start = in_file((uintptr_t)find_return_address);
  assert_true(file == NULL || (!library_file_find_rule(file, start, &rule) &&
                               library_file_name_function(file, start) == NULL));
  library_file_close(file);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_function_has_a_name_and_a_rule),
      cmocka_unit_test(a_return_address_follows_a_call),
      SCRATCH_TEST(only_the_loaded_file_is_read),
      SCRATCH_TEST(a_file_that_is_cut_short_tells_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
