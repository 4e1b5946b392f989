#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/containers/intern_table.h"
#include "tests/unit/format/testing.h"

enum {
  MANY = 50000
};

static void array_keeps_its_items_as_it_grows(void **state) {
  (void)state;
  size_t *items = NULL;
  size_t capacity = 0;
  for (size_t i = 0; i < MANY; i++) {
    assert_true(array_reserve(&items, &capacity, i + 1, sizeof(*items)));
    items[i] = i;
  }
  for (size_t i = 0; i < MANY; i++) {
    assert_int_equal(items[i], i);
  }
  assert_in_range(capacity, MANY, 2 * MANY);
  free(items);
}

static void array_refuses_a_size_that_overflows(void **state) {
  (void)state;
  uint64_t *items = NULL;
  size_t capacity = 0;
  assert_false(array_reserve(&items, &capacity, SIZE_MAX / sizeof(*items) + 2, sizeof(*items)));
  assert_null(items);
  assert_int_equal(capacity, 0);
}

static void keys_keep_their_ids_as_the_table_grows(void **state) {
  (void)state;
  struct intern_table table = {0};
  for (unsigned pass = 0; pass < 2; pass++) {
    uint64_t seed = 0;
    for (uint32_t id = 1; id <= MANY; id++) {
      uint64_t key = random_next(&seed);
      assert_int_equal(intern_table_find(&table, &key, sizeof(key)), pass == 0 ? 0 : id);
      assert_int_equal(intern_table_add(&table, &key, sizeof(key)), id);
      assert_int_equal(*(const uint64_t *)intern_table_key(&table, id, NULL), key);
    }
  }
  assert_int_equal(table.count, MANY);
  intern_table_free(&table);
  assert_int_equal(table.count, 0);
}

static void keys_that_differ_only_in_length_are_distinct_terminated_and_aligned(void **state) {
  (void)state;
  static const char zeros[20] = {0};
  struct intern_table table = {0};
  for (uint32_t size = 0; size < sizeof(zeros); size++) {
    assert_int_equal(intern_table_add(&table, zeros, size), size + 1);
    size_t stored_size;
    const char *key = intern_table_key(&table, size + 1, &stored_size);
    assert_int_equal(stored_size, size);
    assert_int_equal(key[size], '\0');
    assert_int_equal((uintptr_t)key % sizeof(uint64_t), 0);
  }
  intern_table_free(&table);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(array_keeps_its_items_as_it_grows),
      cmocka_unit_test(array_refuses_a_size_that_overflows),
      cmocka_unit_test(keys_keep_their_ids_as_the_table_grows),
      cmocka_unit_test(keys_that_differ_only_in_length_are_distinct_terminated_and_aligned),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
