/* The cache over a made-up interpreter, in which a code's first line is its version. */
#include "runtime/stream/code_cache.h"
#include "tests/unit/format/testing.h"

enum {
  CODE_COUNT = 3 * CODE_CACHE_CODES,
  STEP_COUNT = 200000,
};

static struct code_cache cache;
static int32_t versions[CODE_COUNT + 1];
static size_t read_count;

bool code_reader_describe(uintptr_t address, struct code_info *code) {
  read_count++;
  *code = (struct code_info){.address = address, .first_line = versions[address]};
  return true;
}

int32_t code_reader_line(const struct code_info *code, uintptr_t instruction) {
  return code->first_line + (int32_t)instruction;
}

bool code_reader_text(uintptr_t string, char *text, size_t capacity, size_t *size) {
  (void)string;
  *size = capacity > 0;
  memset(text, 'f', *size);
  return true;
}

static int empty_cache(void **state) {
  (void)state;
  memset(&cache, 0, sizeof(cache));
  read_count = 0;
  return 0;
}

static void code_is_read_once_while_it_fits(void **state) {
  (void)state;
  for (size_t i = 0; i < (size_t)2 * CODE_CACHE_CODES; i++) {
    assert_non_null(code_cache_find(&cache, i % CODE_CACHE_CODES + 1));
  }
  assert_int_equal(read_count, CODE_CACHE_CODES);
}

static void freed_code_gives_its_room_to_the_next(void **state) {
  (void)state;
  for (uintptr_t address = 1; address <= CODE_COUNT; address++) {
    assert_ptr_equal(code_cache_find(&cache, address), &cache.codes[0]);
    code_cache_forget(&cache, address);
  }
}

static void lines_stay_right_as_code_is_replaced_and_evicted(void **state) {
  (void)state;
  for (uint64_t step = 0; step < STEP_COUNT; step++) {
    uintptr_t address = hash_add(1, step) % CODE_COUNT + 1;
    uintptr_t instruction = step % 3 * 2;
    if (step % 7 == 0) {
      code_cache_forget(&cache, address);
      versions[address]++;
    } else {
      const struct cached_code *code = code_cache_find(&cache, address);
      assert_int_equal(code->info.address, address);
      assert_int_equal(code_cache_line(&cache, code, instruction),
                       versions[address] + (int32_t)instruction);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(code_is_read_once_while_it_fits, empty_cache),
      cmocka_unit_test_setup(freed_code_gives_its_room_to_the_next, empty_cache),
      cmocka_unit_test_setup(lines_stay_right_as_code_is_replaced_and_evicted, empty_cache),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
