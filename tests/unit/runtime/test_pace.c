#include "runtime/sampling/pace.h"
#include "tests/unit/format/testing.h"

enum {
  USUAL_US = 10000,
  CHEAP_US = 20,
  COSTLY_US = 4000,
};

static uint64_t delay_after(struct pace *pace, uint64_t cost_us) {
  pace_update(pace, cost_us, USUAL_US);
  return pace->delay_us;
}

static void one_costly_sample_puts_off_nothing(void **state) {
  (void)state;
  struct pace pace = {0};
  assert_int_equal(delay_after(&pace, COSTLY_US), USUAL_US);
  assert_int_equal(delay_after(&pace, CHEAP_US), USUAL_US);
  assert_int_equal(delay_after(&pace, COSTLY_US), USUAL_US);
}

static void samples_take_a_fiftieth_of_the_time_while_they_are_costly(void **state) {
  (void)state;
  struct pace pace = {0};
  (void)delay_after(&pace, COSTLY_US);
  assert_int_equal(delay_after(&pace, COSTLY_US), 50 * COSTLY_US);
  assert_int_equal(delay_after(&pace, CHEAP_US), USUAL_US);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(one_costly_sample_puts_off_nothing),
      cmocka_unit_test(samples_take_a_fiftieth_of_the_time_while_they_are_costly),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
