#include "runtime/accounting/pace.h"
#include "tests/unit/format/testing.h"

enum {
  USUAL_US = 10000,
  CHEAP_US = 20,
  COSTLY_US = 4000,
  STALLED_US = 100000,
};

static uint64_t delay_after(struct pace *pace, uint64_t cost_us) {
  pace_update(pace, cost_us, USUAL_US);
  return pace->delay_us;
}

static void one_costly_sample_leaves_no_long_gap(void **state) {
  (void)state;
  struct pace pace = {0};
  for (unsigned i = 0; i < 100; i++) {
    assert_in_range(delay_after(&pace, i == 50 ? COSTLY_US : CHEAP_US), USUAL_US, USUAL_US * 3 / 2);
  }
}

static void a_core_that_stalls_during_a_sample_leaves_no_long_gap(void **state) {
  (void)state;
  struct pace pace = {0};
  delay_after(&pace, STALLED_US);
  assert_in_range(delay_after(&pace, CHEAP_US), USUAL_US, USUAL_US * 3 / 2);
}

static void samples_that_stay_as_costly_as_a_stall_are_put_off(void **state) {
  (void)state;
  struct pace pace = {0};
  for (unsigned i = 0; i < 100; i++) {
    delay_after(&pace, i % 2 == 0 ? STALLED_US : CHEAP_US);
  }
  assert_false(pace_is_stolen(&pace, STALLED_US));
  assert_in_range(delay_after(&pace, CHEAP_US) / (STALLED_US / 2), 45, 55);
}

static void samples_take_a_fiftieth_of_the_time_whichever_are_costly(void **state) {
  (void)state;
  for (unsigned period = 1; period <= 4; period++) {
    struct pace pace = {0};
    uint64_t spent_us = 0;
    uint64_t worked_us = 0;
    for (unsigned i = 0; i < 1000; i++) {
      uint64_t cost_us = i % period == 0 ? COSTLY_US : CHEAP_US;
      spent_us += cost_us;
      worked_us += delay_after(&pace, cost_us);
    }
    assert_in_range(worked_us / spent_us, 48, 50);
  }
}

static void a_costly_sample_stands_for_no_more_time_than_a_cheap_one(void **state) {
  (void)state;
  struct pace pace = {0};
  for (unsigned i = 0; i < 100; i++) {
    struct pace other = pace;
    assert_int_equal(delay_after(&pace, COSTLY_US), delay_after(&other, CHEAP_US));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(one_costly_sample_leaves_no_long_gap),
      cmocka_unit_test(a_core_that_stalls_during_a_sample_leaves_no_long_gap),
      cmocka_unit_test(samples_that_stay_as_costly_as_a_stall_are_put_off),
      cmocka_unit_test(samples_take_a_fiftieth_of_the_time_whichever_are_costly),
      cmocka_unit_test(a_costly_sample_stands_for_no_more_time_than_a_cheap_one),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
