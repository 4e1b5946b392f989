#include "profiler/aggregator/memory/heap_book.h"
#include "profiler/aggregator/memory/resident_sum.h"
#include "tests/unit/aggregator/scratch.h"

static struct program make_program(struct scratch *scratch, uint32_t id) {
  return (struct program){
      .catalog = &scratch->catalog, .id = id, .start_us = scratch->writer.start_us};
}

static bool hold(struct heap_book *book, const struct program *program, uint64_t after_us,
                 uint64_t site, uint64_t bytes) {
  const uint64_t values[RECORD_HEAP_WIDTH] = {site, bytes, bytes, bytes};
  uint64_t time_us = program->start_us + after_us;
  struct record_heap round = {
      .high_us = time_us, .time_us = time_us, .values = {values, RECORD_HEAP_WIDTH}};
  return heap_book_add_round(book, program, &round);
}

static uint64_t written_peak_bytes(struct scratch *scratch, struct heap_book *book) {
  heap_book_settle(book, UINT64_MAX);
  heap_book_write(book, &scratch->writer, true);
  heap_book_free(book);
  return scratch_record(scratch, RECORD_HELD_PEAK, 1)->held_peak.bytes;
}

static void rounds_count_in_the_order_of_time_and_not_of_arrival(void **state) {
  struct heap_book book = {0};
  struct program first = make_program(*state, 1);
  struct program second = make_program(*state, 2);
  assert_true(hold(&book, &first, 100, 1, 70));
  assert_true(hold(&book, &first, 300, 1, 0));
  assert_true(hold(&book, &second, 200, 1, 50));
  assert_true(hold(&book, &second, 400, 1, 90));
  assert_int_equal(written_peak_bytes(*state, &book), 120);
}

static void a_process_keeps_what_it_held_at_its_own_peak(void **state) {
  struct heap_book book = {0};
  struct program first = make_program(*state, 1);
  struct program second = make_program(*state, 2);
  assert_true(hold(&book, &first, 100, 1, 70));
  assert_true(hold(&book, &first, 200, 2, 10));
  assert_true(hold(&book, &first, 300, 1, 0));
  assert_true(hold(&book, &first, 400, 2, 50));
  assert_true(hold(&book, &second, 500, 1, 900));
  assert_int_equal(written_peak_bytes(*state, &book), 950);
  const struct record_own_peak *peak = &scratch_record(*state, RECORD_OWN_PEAK, 1)->own_peak;
  const uint64_t expected[] = {1, 70, 2, 10};
  assert_int_equal(peak->process, 1);
  assert_int_equal(peak->values.count, 2 * RECORD_OWN_PEAK_WIDTH);
  assert_memory_equal(peak->values.values, expected, sizeof(expected));
}

static void a_process_that_has_ended_counts_again_if_it_comes_back(void **state) {
  struct heap_book book = {0};
  struct program first = make_program(*state, 1);
  struct program second = make_program(*state, 2);
  assert_true(hold(&book, &first, 100, 1, 70));
  heap_book_end_program(&book, &first);
  assert_true(hold(&book, &second, 200, 1, 100));
  assert_true(hold(&book, &second, 300, 1, 40));
  assert_true(hold(&book, &first, 400, 2, 5));
  assert_int_equal(written_peak_bytes(*state, &book), 115);
}

static void nonsense_is_refused(void **state) {
  struct heap_book book = {0};
  struct program program = make_program(*state, 1);
  assert_false(hold(&book, &program, 1, 0, 1));
  assert_false(hold(&book, &program, 1, RECORD_MAX_SITES, 1));
  assert_false(hold(&book, &program, 1, 1, RECORD_MAX_HELD_BYTES + 1));
  assert_true(heap_book_add_site(&book, &program, 3, 1, false));
  assert_false(heap_book_add_site(&book, &program, 3, 1, false));
  heap_book_free(&book);
}

static void since_a_survey_private_gains_add_up_and_mapped_ones_do_not(void **state) {
  (void)state;
  struct resident_sum sum = {.shared_bytes = 1000};
  struct resident_process worker = {
      .surveyed = {.anonymous_bytes = 1010},
      .private_bytes = 10,
      .present = {.anonymous_bytes = 1040, .mapped_bytes = 500},
  };
  for (int i = 0; i < 4; i++) {
    resident_sum_add(&sum, &worker);
  }
  assert_int_equal(resident_sum_bytes(&sum), 1000 + 4 * 40 + 500);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(rounds_count_in_the_order_of_time_and_not_of_arrival),
      SCRATCH_TEST(a_process_that_has_ended_counts_again_if_it_comes_back),
      SCRATCH_TEST(a_process_keeps_what_it_held_at_its_own_peak),
      SCRATCH_TEST(nonsense_is_refused),
      cmocka_unit_test(since_a_survey_private_gains_add_up_and_mapped_ones_do_not),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
