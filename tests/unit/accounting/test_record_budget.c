#include "runtime/accounting/record_budget.h"
#include "tests/unit/format/testing.h"

enum {
  START_US = 1000 * US_PER_S,
  HOUR_S = 3600,
};

struct tally {
  uint64_t count;
  uint64_t weight_us;
};

static void offer(struct record_budget *budget, enum record_class records, uint64_t length_us,
                  uint64_t now_us, struct tally *tally) {
  uint64_t weight_us = record_budget_choose(budget, records, length_us, now_us);
  tally->count += weight_us != 0;
  tally->weight_us += weight_us;
}

static void a_modest_rate_of_waits_is_recorded_exactly(void **state) {
  (void)state;
  struct record_budget budget = {0};
  for (uint64_t i = 0; i < 10000; i++) {
    uint64_t now_us = START_US + i * US_PER_S / 20;
    assert_int_equal(record_budget_choose(&budget, RECORDS_OF_WAITS, US_PER_MS, now_us), US_PER_MS);
  }
}

static void a_flood_is_thinned_and_each_length_keeps_its_sum(void **state) {
  (void)state;
  const uint64_t count = (uint64_t)HOUR_S * 200;
  struct record_budget budget = {0};
  struct tally brief = {0};
  struct tally lasting = {0};
  for (uint64_t i = 0; i < count; i++) {
    offer(&budget, RECORDS_OF_WAITS, 300, START_US + i * 5000 + 300, &brief);
    offer(&budget, RECORDS_OF_WAITS, 4000, START_US + i * 5000 + 4500, &lasting);
  }
  assert_in_range(brief.count + lasting.count, HOUR_S * 20, HOUR_S * 21);
  assert_in_range(brief.weight_us, count * 285, count * 315);
  assert_in_range(lasting.weight_us, count * 3900, count * 4100);
}

static void idling_uses_up_only_its_own_budget_and_delays_no_open_wait_for_long(void **state) {
  (void)state;
  struct record_budget budget = {0};
  for (unsigned i = 0; i < 100000; i++) {
    record_budget_spend(&budget, RECORDS_OF_IDLING, START_US);
  }
  assert_int_equal(record_budget_open_after_us(&budget, RECORDS_OF_IDLING, START_US), 2 * US_PER_S);
  assert_int_equal(record_budget_open_after_us(&budget, RECORDS_OF_WAITS, START_US),
                   RECORD_BUDGET_EARLIEST_OPEN_US);
  assert_int_equal(record_budget_choose(&budget, RECORDS_OF_WAITS, US_PER_MS, START_US), US_PER_MS);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_modest_rate_of_waits_is_recorded_exactly),
      cmocka_unit_test(a_flood_is_thinned_and_each_length_keeps_its_sum),
      cmocka_unit_test(idling_uses_up_only_its_own_budget_and_delays_no_open_wait_for_long),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
