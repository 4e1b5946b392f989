#include "tests/unit/model/draft.h"

enum {
  POINT_COUNT = 40,
  STEP_US = 100000,
  MIB = 1024 * 1024,
};

static struct draft begin(void) {
  struct draft draft = draft_begin("host", 1);
  (void)draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|a.py");
  return draft;
}

static void add_holding(struct draft *draft, uint64_t site, uint64_t stack, uint64_t bytes) {
  const uint64_t values[RECORD_HOLDINGS_WIDTH] = {
      site, draft_plain_context(draft, stack), 0, bytes, bytes, bytes};
  DRAFT_ADD(draft, RECORD_HOLDINGS, .holdings = {1, 1, {values, RECORD_HOLDINGS_WIDTH}});
}

/* Gives the mebibytes held after each step. */
typedef uint64_t shape(uint64_t step);

static void add_shape(struct draft *draft, uint64_t site, const char *frames, shape *held_mib) {
  uint64_t points[POINT_COUNT];
  for (size_t i = 0; i < POINT_COUNT; i++) {
    points[i] = held_mib(i) * 1024;
  }
  add_holding(draft, site, draft_stack(draft, 0, frames), held_mib(POINT_COUNT) * MIB);
  DRAFT_ADD(draft, RECORD_GROWTH, .growth = {1, site, STEP_US, {points, POINT_COUNT}});
}

/* Two callers of one line have these shapes. */
static uint64_t leak_rate(shape *first, shape *second) {
  struct draft draft = begin();
  struct profile profile = {0};
  add_shape(&draft, 1, "/project/a.py:main:1;/project/a.py:keep:9", first);
  add_shape(&draft, 2, "/project/a.py:main:2;/project/a.py:keep:9", second);
  assert_int_equal(draft_finish(&draft, &profile), PROFILE_OK);
  const struct process_memory *memory = &profile_process(&profile, 1)->memory;
  uint64_t rate = 0;
  for (size_t i = 0; i < memory->stack_count; i++) {
    rate += memory->stacks[i].leak_bytes_per_s;
  }
  profile_free(&profile);
  return rate;
}

static uint64_t nothing(uint64_t step) {
  (void)step;
  return 0;
}

static uint64_t rising(uint64_t step) {
  return step + 1;
}

static uint64_t rising_late(uint64_t step) {
  return step > 25 ? step - 25 : 0;
}

static uint64_t falling(uint64_t step) {
  return POINT_COUNT - step;
}

static uint64_t filling(uint64_t step) {
  return step < 30 ? step : 30;
}

static uint64_t saturating(uint64_t step) {
  return 1000 * step / (step + 5);
}

static uint64_t jumping(uint64_t step) {
  return step < 35 ? 1 : 100;
}

static void only_lines_that_keep_growing_are_leaks(void **state) {
  (void)state;
  assert_in_range(leak_rate(rising, nothing), 10 * MIB - 2, 10 * MIB);
  assert_in_range(leak_rate(rising, rising_late), 10 * MIB, 20 * MIB);
  assert_in_range(leak_rate(rising_late, nothing), 10 * MIB - 2, 10 * MIB);
  assert_int_equal(leak_rate(filling, nothing), 0);
  assert_int_equal(leak_rate(saturating, nothing), 0);
  assert_int_equal(leak_rate(jumping, nothing), 0);
  assert_int_equal(leak_rate(rising, falling), 0);
}

static void a_new_peak_voids_what_was_held_at_the_old(void **state) {
  (void)state;
  struct draft draft = begin();
  struct profile profile = {0};
  uint64_t stack = draft_stack(&draft, 0, "/project/a.py:main:1");
  DRAFT_ADD(&draft, RECORD_HELD_PEAK, .held_peak = {1, 10});
  add_holding(&draft, 1, stack, 10);
  DRAFT_ADD(&draft, RECORD_HELD_PEAK, .held_peak = {2, 20});
  add_holding(&draft, 2, stack, 20);
  assert_int_equal(draft_finish(&draft, &profile), PROFILE_OK);
  const struct stack_memory *stacks = profile_process(&profile, 1)->memory.stacks;
  assert_int_equal(stacks[0].peak_bytes, 0);
  assert_int_equal(stacks[0].allocated_bytes, 10);
  assert_int_equal(stacks[1].peak_bytes, 20);
  profile_free(&profile);
}

static enum profile_error read_holding(uint64_t site, uint64_t stack, uint64_t bytes) {
  struct draft draft = begin();
  struct profile profile = {0};
  (void)draft_stack(&draft, 0, "/project/a.py:main:1");
  add_holding(&draft, site, stack, bytes);
  enum profile_error error = draft_finish(&draft, &profile);
  profile_free(&profile);
  return error;
}

static void damaged_holdings_are_refused(void **state) {
  (void)state;
  assert_int_equal(read_holding(1, 1, 1), PROFILE_OK);
  assert_int_equal(read_holding(2, 1, 1), PROFILE_BAD_REFERENCE);
  assert_int_equal(read_holding(1, 2, 1), PROFILE_BAD_REFERENCE);
  assert_int_equal(read_holding(1, 1, UINT64_MAX), PROFILE_BAD_NUMBER);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(only_lines_that_keep_growing_are_leaks),
      cmocka_unit_test(a_new_peak_voids_what_was_held_at_the_old),
      cmocka_unit_test(damaged_holdings_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
