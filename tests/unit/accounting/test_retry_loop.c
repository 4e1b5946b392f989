/* Which sequences of tries and sleeps count as one wait. */
#include "runtime/accounting/retry_loop.h"
#include "tests/unit/format/testing.h"

enum {
  CHILD = 1,
  OTHER_CHILD = 2,
  SLEEP_US = 1000,
  WORK_US = 50000,
};

/* Returns the wait that the sleep was a part of. A `subject` of 0 is no try. */
static uint64_t try_and_sleep(struct retry_loop *loop, uint64_t subject, uint64_t time_us) {
  if (subject != 0) {
    retry_loop_fail(loop, (struct failed_try){.subject = subject});
  }
  retry_loop_sleep(loop, time_us, false);
  uint64_t began_us = retry_loop_current(loop, time_us, time_us + SLEEP_US);
  retry_loop_wake(loop, time_us + SLEEP_US);
  return began_us;
}

static void a_wait_lasts_from_the_second_sleep_to_success(void **state) {
  (void)state;
  struct retry_loop loop = {0};
  assert_int_equal(try_and_sleep(&loop, CHILD, 1000), 0);
  assert_int_equal(try_and_sleep(&loop, CHILD, 2100), 2100);
  assert_int_equal(try_and_sleep(&loop, CHILD, 3200), 2100);
  assert_int_equal(retry_loop_succeed(&loop, 4300), 2100);
  assert_int_equal(retry_loop_current(&loop, 0, 4300), 0);
  assert_int_equal(retry_loop_given_up_us(&loop, 2100), 0);
}

static void a_sure_sleep_begins_it_at_once_however_long_it_is(void **state) {
  (void)state;
  struct retry_loop loop = {0};
  retry_loop_fail(&loop, (struct failed_try){.subject = CHILD});
  retry_loop_sleep(&loop, 1000, true);
  assert_int_equal(retry_loop_current(&loop, 1000, 1000 + WORK_US), 1000);
}

static void sleeps_between_other_things_are_only_sleeps(void **state) {
  (void)state;
  struct retry_loop loop = {0};
  assert_int_equal(try_and_sleep(&loop, CHILD, 1000), 0);
  assert_int_equal(try_and_sleep(&loop, OTHER_CHILD, 2100), 0);
  assert_int_equal(try_and_sleep(&loop, 0, 3200), 0);
  assert_int_equal(try_and_sleep(&loop, OTHER_CHILD, 4300), 0);
  assert_int_equal(try_and_sleep(&loop, OTHER_CHILD, 4300 + WORK_US), 0);
}

static void a_wait_that_is_given_up_ends_with_its_last_sleep(void **state) {
  (void)state;
  struct retry_loop loop = {0};
  (void)try_and_sleep(&loop, CHILD, 1000);
  (void)try_and_sleep(&loop, CHILD, 2100);
  assert_int_equal(retry_loop_current(&loop, 0, WORK_US), 0);
  assert_int_equal(retry_loop_given_up_us(&loop, 2100), 2100 + SLEEP_US);
  assert_int_equal(try_and_sleep(&loop, 0, WORK_US), 0);
  assert_int_equal(retry_loop_given_up_us(&loop, 2100), 2100 + SLEEP_US);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_wait_lasts_from_the_second_sleep_to_success),
      cmocka_unit_test(a_sure_sleep_begins_it_at_once_however_long_it_is),
      cmocka_unit_test(sleeps_between_other_things_are_only_sleeps),
      cmocka_unit_test(a_wait_that_is_given_up_ends_with_its_last_sleep),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
