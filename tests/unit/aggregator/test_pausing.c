#include "profiler/aggregator/serving/pausing.h"
#include "tests/unit/aggregator/scratch.h"

static void a_pause_that_a_resume_has_overtaken_starts_no_rest(void **state) {
  (void)state;
  struct pausing pausing = {0};
  pausing_set(&pausing, NULL, false, 200);
  pausing_set(&pausing, NULL, true, 100);
  assert_false(pausing.is_paused);
  pausing_set(&pausing, NULL, true, 300);
  assert_true(pausing.is_paused);
}

static void a_request_without_a_time_ends_any_rest(void **state) {
  (void)state;
  struct pausing pausing = {0};
  pausing_set(&pausing, NULL, true, 300);
  pausing_set(&pausing, NULL, false, 0);
  assert_false(pausing.is_paused);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_pause_that_a_resume_has_overtaken_starts_no_rest),
      cmocka_unit_test(a_request_without_a_time_ends_any_rest),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
