#include "profiler/aggregator/serving/fork_storm.h"
#include "tests/unit/aggregator/scratch.h"

static void rests_last_only_while_processes_come_fast(void **state) {
  (void)state;
  struct fork_storm storm = {0};
  assert_false(fork_storm_take_rest(&storm, 100, 10));
  assert_true(fork_storm_take_rest(&storm, 200, 110));
  assert_false(fork_storm_take_rest(&storm, 1200, 210));
}

static void each_turn_of_the_loop_has_one_rest(void **state) {
  (void)state;
  struct fork_storm storm = {0};
  assert_true(fork_storm_take_rest(&storm, 100, 100));
  assert_false(fork_storm_take_rest(&storm, 100, 110));
  assert_true(fork_storm_take_rest(&storm, 100 + FORK_STORM_REST_MS, 120));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(rests_last_only_while_processes_come_fast),
      cmocka_unit_test(each_turn_of_the_loop_has_one_rest),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
