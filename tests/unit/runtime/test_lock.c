#include "runtime/system/lock.h"
#include "tests/unit/format/testing.h"

static void an_outer_lock_is_in_use_after_an_inner_one_is_released(void **state) {
  (void)state;
  struct lock outer = {0};
  struct lock inner = {0};
  lock_acquire(&outer);
  lock_acquire(&inner);
  lock_release(&inner);
  assert_true(lock_is_in_use_by_caller());
  lock_release(&outer);
  assert_false(lock_is_in_use_by_caller());
}

static void a_failed_attempt_changes_nothing(void **state) {
  (void)state;
  struct lock lock = {0};
  assert_true(lock_try_acquire(&lock));
  assert_false(lock_try_acquire(&lock));
  assert_true(lock_is_in_use_by_caller());
  lock_release(&lock);
  assert_false(lock_is_in_use_by_caller());
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_outer_lock_is_in_use_after_an_inner_one_is_released),
      cmocka_unit_test(a_failed_attempt_changes_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
