#include "profiler/aggregator/recording/program.h"
#include "tests/unit/aggregator/scratch.h"

enum {
  PID = 77,
  SLOT = 3,
  WORK = 11, /* Stacks, which a program passes on unseen. */
  WAIT = 12,
};

#define ASSERT_SAMPLES(scratch, number, ...)                                                       \
  assert_samples(scratch, number, (const uint64_t[]){__VA_ARGS__},                                 \
                 sizeof((const uint64_t[]){__VA_ARGS__}))

static void assert_samples(struct scratch *scratch, size_t number, const uint64_t *expected,
                           size_t size) {
  struct record_numbers values = scratch_record(scratch, RECORD_SAMPLES, number)->samples.values;
  assert_int_equal(values.count * sizeof(uint64_t), size);
  assert_memory_equal(values.values, expected, size);
}

static uint64_t at(const struct scratch *scratch, uint64_t run_time_us) {
  return scratch->writer.start_us + run_time_us;
}

static void add_thread(struct program *program) {
  assert_true(program_add_thread(program, &(struct record_thread){SLOT, PID, program->start_us}));
}

static struct program begin(struct scratch *scratch, uint64_t start_cpu_us) {
  struct program program = {0};
  struct record_hello hello = {.start_us = at(scratch, 100), .start_cpu_us = start_cpu_us};
  program_begin(&program, &scratch->catalog, &hello, PID, 0);
  add_thread(&program);
  return program;
}

static void add(struct program *program, uint32_t stack, uint64_t cpu_us, uint64_t wall_us) {
  assert_true(program_add_sample(program, SLOT, (struct sample){stack, cpu_us, wall_us}));
}

static void set_tail(struct program *program, uint64_t cpu_us, uint64_t time_us) {
  assert_true(program_set_tail(program, SLOT, (struct sample){WORK, cpu_us, 0}, time_us));
}

static void neighbours_merge_and_order_is_kept(void **state) {
  struct program program = begin(*state, 0);
  add(&program, WORK, 5, 5);
  add(&program, WORK, 2, 3);
  add(&program, WAIT, 0, 9);
  add(&program, WORK, 1, 1);
  program_write(&program, false);
  ASSERT_SAMPLES(*state, 1, WORK, 7, 8, WAIT, 0, 9, WORK, 1, 1);
  program_free(&program);
}

static void long_wait_for_a_core_is_not_spread_over_neighbours(void **state) {
  struct program program = begin(*state, 0);
  add(&program, WORK, 5, 5);
  add(&program, WORK, 10, 100000);
  add(&program, WORK, 2, 3);
  add(&program, WORK, 1, 1);
  add(&program, WAIT, 0, 100000);
  add(&program, WAIT, 0, 100000);
  program_write(&program, false);
  ASSERT_SAMPLES(*state, 1, WORK, 5, 5, WORK, 10, 100000, WORK, 3, 4, WAIT, 0, 200000);
  program_free(&program);
}

static void long_wait_for_a_core_without_cpu_time_keeps_apart_too(void **state) {
  struct program program = begin(*state, 0);
  add(&program, WORK, 5, 5);
  add(&program, WORK, 0, 100000);
  add(&program, WORK, 2, 2);
  program_write(&program, false);
  ASSERT_SAMPLES(*state, 1, WORK, 5, 5, WORK, 0, 100000, WORK, 2, 2);
  program_free(&program);
}

static void long_batch_is_split_into_records_that_a_reader_takes(void **state) {
  struct program program = begin(*state, 0);
  for (uint32_t i = 0; i < RECORD_MAX_NUMBERS / RECORD_SAMPLE_WIDTH; i++) {
    add(&program, WORK + i % 2, 1, 1);
  }
  add(&program, WORK, 4, 4);
  program_write(&program, false);
  ASSERT_SAMPLES(*state, 2, WORK, 4, 4);
  program_free(&program);
}

static void last_tail_of_a_vanished_process_becomes_a_sample(void **state) {
  struct scratch *scratch = *state;
  struct program program = begin(scratch, 0);
  set_tail(&program, 30, at(scratch, 200));
  set_tail(&program, 40, at(scratch, 900));
  program_disconnect(&program, at(scratch, 500));
  ASSERT_SAMPLES(scratch, 1, WORK, 40, 40);
  struct record_process_end end = scratch_record(scratch, RECORD_PROCESS_END, 1)->process_end;
  assert_int_equal(end.time_us, 900);
  assert_int_equal(end.ending, PROCESS_ENDING_VANISHED);
  program_free(&program);
}

static void sample_with_cpu_time_replaces_the_tail(void **state) {
  struct program program = begin(*state, 0);
  set_tail(&program, 40, 0);
  add(&program, WORK, 50, 50);
  program_disconnect(&program, 0);
  ASSERT_SAMPLES(*state, 1, WORK, 50, 50);
  program_free(&program);
}

static void tail_leaves_a_waiting_thread_where_it_waited(void **state) {
  struct program program = begin(*state, 0);
  set_tail(&program, 40, 0);
  add(&program, WAIT, 0, 100);
  program_disconnect(&program, 0);
  ASSERT_SAMPLES(*state, 1, WAIT, 0, 100, WORK, 40, 39, WAIT, 0, 1);
  program_free(&program);
}

static void time_before_exec_is_counted_once(void **state) {
  struct scratch *scratch = *state;
  struct program program = begin(scratch, 300);
  assert_true(program_set_usage(&program, &(struct record_usage){.cpu_us = 1000}));
  assert_true(program_leave(&program, &(struct record_leaving){.ending = PROCESS_ENDING_EXEC}));
  program_disconnect(&program, 0);
  program_exec(&program, &(struct record_hello){.start_cpu_us = 1200}, PID);
  add_thread(&program);
  assert_true(program_set_usage(&program, &(struct record_usage){.cpu_us = 1500}));
  program_write(&program, true);

  assert_bytes_equal(scratch_record(scratch, RECORD_FUNCTION, 1)->function.name,
                     RECORD_NAME_INTERPRETER);
  ASSERT_SAMPLES(scratch, 1, 1, 300, 0);
  ASSERT_SAMPLES(scratch, 2, 1, 200, 0);
  assert_int_equal(scratch_record(scratch, RECORD_USAGE, 1)->usage.cpu_us, 1000);
  assert_int_equal(scratch_record(scratch, RECORD_USAGE, 2)->usage.cpu_us, 500);
  struct record_process process = scratch_record(scratch, RECORD_PROCESS, 2)->process;
  assert_int_equal(process.parent, 1);
  assert_int_equal(process.origin, PROCESS_ORIGIN_EXEC);
  program_free(&program);
}

static void time_seen_from_outside_after_exec_is_counted_once(void **state) {
  struct scratch *scratch = *state;
  struct program program = {0};
  program_begin_unprofiled(&program, &scratch->catalog, (struct record_process){.pid = PID});
  program_observe(&program, at(scratch, 900), 1400, 0);
  program_exec(&program, &(struct record_hello){.start_us = at(scratch, 500), .start_cpu_us = 1000},
               PID);
  assert_true(program_set_usage(&program, &(struct record_usage){.cpu_us = 1500}));
  program_write(&program, true);
  assert_int_equal(scratch_record(scratch, RECORD_USAGE, 1)->usage.cpu_us, 1000);
  assert_int_equal(scratch_record(scratch, RECORD_USAGE, 2)->usage.cpu_us, 500);
  assert_int_equal(scratch_record(scratch, RECORD_PROCESS_END, 1)->process_end.time_us, 500);
  program_free(&program);
}

static void samples_after_a_failed_exec_take_the_end_back(void **state) {
  struct scratch *scratch = *state;
  struct program program = begin(scratch, 0);
  assert_true(program_leave(&program, &(struct record_leaving){.ending = PROCESS_ENDING_EXEC}));
  add(&program, WORK, 1, 1);
  program_disconnect(&program, at(scratch, 700));
  assert_int_equal(scratch_record(scratch, RECORD_PROCESS_END, 2)->process_end.time_us, 700);
  program_free(&program);
}

static void sample_on_the_way_into_exec_keeps_the_ending(void **state) {
  struct scratch *scratch = *state;
  struct program program = begin(scratch, 0);
  assert_true(program_leave(&program, &(struct record_leaving){.ending = PROCESS_ENDING_EXEC}));
  add(&program, WORK, 1, 1);
  program_disconnect(&program, at(scratch, 700));
  assert_int_equal(scratch_record(scratch, RECORD_PROCESS_END, 2)->process_end.ending,
                   PROCESS_ENDING_EXEC);
  program_free(&program);
}

static void kill_after_a_failed_exec_is_no_exec(void **state) {
  struct scratch *scratch = *state;
  struct program program = begin(scratch, 0);
  assert_true(program_leave(&program, &(struct record_leaving){.ending = PROCESS_ENDING_EXEC}));
  program_stay(&program);
  program_disconnect(&program, at(scratch, 700));
  assert_int_equal(scratch_record(scratch, RECORD_PROCESS_END, 2)->process_end.ending,
                   PROCESS_ENDING_VANISHED);
  program_free(&program);
}

static void impossible_records_are_refused(void **state) {
  struct program program = begin(*state, 0);
  assert_false(program_add_sample(&program, SLOT - 1, (struct sample){WORK, 1, 1}));
  assert_false(program_add_sample(&program, SLOT, (struct sample){WORK, UINT64_MAX, 1}));
  assert_false(program_add_sample(&program, SLOT, (struct sample){WORK, 1, UINT32_MAX}));
  assert_false(program_set_usage(&program, &(struct record_usage){.lost_samples = UINT64_MAX}));
  assert_false(program_add_thread(&program, &(struct record_thread){.owner = SLOT}));
  assert_false(program_add_thread(&program, &(struct record_thread){.owner = UINT32_MAX}));
  assert_false(
      program_leave(&program, &(struct record_leaving){.ending = PROCESS_ENDING_VANISHED}));
  assert_true(program_end_thread(&program, SLOT));
  assert_false(program_end_thread(&program, SLOT));
  program_free(&program);
}

static void past_the_limit_threads_take_turns_in_one_record(void **state) {
  struct scratch *scratch = *state;
  scratch->catalog.limits.threads = 1;
  struct program program = begin(scratch, 0);
  add(&program, WORK, 5, 9);
  assert_true(program_end_thread(&program, SLOT));
  assert_true(program_add_thread(&program, &(struct record_thread){SLOT, PID, at(scratch, 150)}));
  add(&program, WORK, 7, 7);
  program_write(&program, false);
  assert_int_equal(scratch_count(scratch, RECORD_THREAD), 1);
  assert_int_equal(scratch_count(scratch, RECORD_THREAD_END), 0);
  ASSERT_SAMPLES(scratch, 1, WORK, 5, 9);
  ASSERT_SAMPLES(scratch, 2, 0, 0, 1);
  ASSERT_SAMPLES(scratch, 3, 0, 0, 40, WORK, 7, 7);
  program_free(&program);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(neighbours_merge_and_order_is_kept),
      SCRATCH_TEST(long_wait_for_a_core_is_not_spread_over_neighbours),
      SCRATCH_TEST(long_wait_for_a_core_without_cpu_time_keeps_apart_too),
      SCRATCH_TEST(long_batch_is_split_into_records_that_a_reader_takes),
      SCRATCH_TEST(last_tail_of_a_vanished_process_becomes_a_sample),
      SCRATCH_TEST(sample_with_cpu_time_replaces_the_tail),
      SCRATCH_TEST(tail_leaves_a_waiting_thread_where_it_waited),
      SCRATCH_TEST(time_before_exec_is_counted_once),
      SCRATCH_TEST(time_seen_from_outside_after_exec_is_counted_once),
      SCRATCH_TEST(samples_after_a_failed_exec_take_the_end_back),
      SCRATCH_TEST(sample_on_the_way_into_exec_keeps_the_ending),
      SCRATCH_TEST(kill_after_a_failed_exec_is_no_exec),
      SCRATCH_TEST(impossible_records_are_refused),
      SCRATCH_TEST(past_the_limit_threads_take_turns_in_one_record),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
