#include "profiler/model/reading/unseen_time.h"
#include "tests/unit/format/testing.h"

#define UNSEEN_US(accounts) unseen_time_us(accounts, sizeof(accounts) / sizeof(*(accounts)) - 1)

static void what_children_explain_is_not_counted_again(void **state) {
  (void)state;
  struct cpu_account accounts[] = {
      {0},
      {.time_us = 9, .own_us = 5, .children_us = 1000},
      {.parent = 1, .time_us = 5, .own_us = 100, .children_us = 300},
      {.parent = 2, .time_us = 2, .own_us = 200},
      {.parent = 2, .time_us = 6, .own_us = 400}, /* Ended after its parent was last seen. */
  };
  assert_int_equal(UNSEEN_US(accounts), 1000 - 100 - 200 - 400);
}

static void child_that_nobody_waited_for_explains_nothing(void **state) {
  (void)state;
  struct cpu_account accounts[] = {
      {0},
      {.time_us = 9, .children_us = 50},
      {.parent = 1, .time_us = 10, .own_us = 100, .children_us = 7},
      {.parent = 1, .time_us = 3, .own_us = 100, .is_orphan = true},
      {.parent = 1, .time_us = 3, .own_us = 100, .is_running = true},
  };
  assert_int_equal(UNSEEN_US(accounts), 50 + 7);
}

static void programs_of_one_pid_share_their_children(void **state) {
  (void)state;
  struct cpu_account accounts[] = {
      {0},
      {.time_us = 9, .children_us = 330},
      {.parent = 1, .time_us = 2, .own_us = 10, .children_us = 100},
      {.parent = 2, .time_us = 4, .own_us = 10, .children_us = 200, .is_exec = true},
      {.parent = 3, .time_us = 6, .own_us = 10, .children_us = 300, .is_exec = true},
      {.parent = 4, .time_us = 5, .own_us = 80},
  };
  assert_int_equal(UNSEEN_US(accounts), 300 - 80);
}

static void process_of_unknown_parent_is_not_counted_again_in_any_other(void **state) {
  (void)state;
  struct cpu_account accounts[] = {
      {0},
      {.time_us = 9, .children_us = 310},
      {.parent = 1, .time_us = 5, .own_us = 10, .children_us = 300},
      {.parent = 1, .time_us = 2, .own_us = 200, .has_unknown_parent = true},
  };
  assert_int_equal(UNSEEN_US(accounts), 300 - 200);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(what_children_explain_is_not_counted_again),
      cmocka_unit_test(child_that_nobody_waited_for_explains_nothing),
      cmocka_unit_test(programs_of_one_pid_share_their_children),
      cmocka_unit_test(process_of_unknown_parent_is_not_counted_again_in_any_other),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
