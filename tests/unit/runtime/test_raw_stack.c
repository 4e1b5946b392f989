#include "runtime/python/raw_stack.h"
#include "tests/unit/format/testing.h"

static void both_ends_of_a_stack_are_kept_in_order(void **state) {
  (void)state;
  static struct raw_stack stack;
  static const size_t depths[] = {1, 1023, 1024, 1025, 2047, 2048, 2049, 3072, 100000};
  for (size_t i = 0; i < COUNT_OF(depths); i++) {
    stack.depth = 0;
    for (size_t level = 0; level < depths[i]; level++) {
      raw_stack_add_caller(&stack, (struct raw_frame){.code = level});
    }
    size_t count = raw_stack_kept_count(&stack);
    assert_int_equal(count, depths[i] < RAW_STACK_MAX_FRAMES ? depths[i] : RAW_STACK_MAX_FRAMES);
    for (size_t index = 0; index < count; index++) {
      size_t level = (index < RAW_STACK_END_FRAMES ? depths[i] : count) - 1 - index;
      assert_int_equal(raw_stack_kept_frame(&stack, index).code, level);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(both_ends_of_a_stack_are_kept_in_order)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
