/* Compares the totals of random, highly recursive call trees with a walk of every stack. */
#include <stdlib.h>

#include "profiler/model/totals.h"
#include "tests/unit/model/draft.h"

enum {
  SEED_COUNT = 20,
  PROCESS_COUNT = 3,
  FUNCTION_COUNT = 5,
  STACK_COUNT = 200,
};

static void read_random_profile(uint64_t seed, struct profile *profile) {
  struct draft draft = draft_begin("a", 0);
  for (unsigned i = 0; i < PROCESS_COUNT; i++) {
    draft_process(&draft, 0, PROCESS_ORIGIN_SPAWN, "python");
  }
  for (uint64_t line = 1; line <= FUNCTION_COUNT; line++) {
    DRAFT_ADD(&draft, RECORD_FUNCTION, .function = {0, line, record_text("f")});
  }
  for (uint64_t stack = 1; stack <= STACK_COUNT; stack++) {
    uint64_t parent = random_next(&seed) % stack;
    uint64_t function = 1 + random_next(&seed) % FUNCTION_COUNT;
    DRAFT_ADD(&draft, RECORD_STACK, .stack = {parent, function, random_next(&seed) % 3});
    uint64_t time_us = random_next(&seed) % 3 * 100;
    draft_sample(&draft, 1 + random_next(&seed) % PROCESS_COUNT, stack, time_us, 2 * time_us);
  }
  draft_end(&draft, 1);
  assert_int_equal(draft_finish(&draft, profile), PROFILE_OK);
}

static void add_by_walking(const struct profile *profile, struct stack_time sample,
                           enum totals_unit unit, struct code_total *expected) {
  for (uint32_t id = sample.stack; id != 0; id = profile_stack(profile, id)->parent) {
    const struct profile_stack *frame = profile_stack(profile, id);
    if (frame->function == expected->function &&
        (unit == TOTALS_BY_FUNCTION || frame->line == expected->line)) {
      for (enum measure measure = MEASURE_CPU; measure < MEASURE_AWAIT; measure++) {
        expected->total[measure] += measure_of_time(measure, sample);
        expected->self[measure] += id == sample.stack ? measure_of_time(measure, sample) : 0;
      }
      return;
    }
  }
}

static void check_totals(const struct profile *profile, uint32_t chosen, enum totals_unit unit) {
  struct code_totals totals;
  assert_true(totals_of_code(profile, chosen, unit, &totals));
  uint64_t self_sum_us = 0;
  for (size_t i = 0; i < totals.count; i++) {
    struct code_total expected = {.function = totals.items[i].function,
                                  .line = totals.items[i].line};
    for (uint32_t id = 1; id <= profile->process_count; id++) {
      const struct stack_time_table *stacks = &profile_process(profile, id)->stacks;
      for (uint32_t j = 0; process_is_chosen(id, chosen) && j < stacks->count; j++) {
        add_by_walking(profile, stacks->items[j], unit, &expected);
      }
    }
    assert_memory_equal(&totals.items[i], &expected, sizeof(expected));
    self_sum_us += expected.self[MEASURE_CPU];
  }
  assert_true(self_sum_us > 0);
  assert_int_equal(self_sum_us, totals_overall(profile, chosen).time.cpu_us);
  free(totals.items);
}

static void recursion_counts_once_for_each_sample(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
    struct profile profile = {0};
    read_random_profile(seed << 32, &profile);
    for (uint32_t chosen = PROFILE_ALL_PROCESSES; chosen <= PROCESS_COUNT; chosen++) {
      check_totals(&profile, chosen, TOTALS_BY_FUNCTION);
      check_totals(&profile, chosen, TOTALS_BY_LINE);
    }
    profile_free(&profile);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(recursion_counts_once_for_each_sample),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
