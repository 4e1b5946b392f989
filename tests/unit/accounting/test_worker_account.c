/* How glances at a worker become rows of tasks. */
#include "profiler/system/clock.h"
#include "runtime/accounting/worker_account.h"
#include "tests/unit/format/testing.h"

enum {
  START_US = 10 * US_PER_S,
  KEPT_ROWS = 8,
};

struct bench {
  struct worker_account account;
  struct worker_budget budget;
  struct task_details details;
  uintptr_t argument;
  uint64_t now_us;
  size_t reading_count;
  size_t ended_row_count;
  uint64_t task_count;
  uint64_t busy_us;
  struct record_task ended_rows[KEPT_ROWS];
};

static enum task_reading read_task(void *context, struct task_details *details) {
  struct bench *bench = context;
  bench->reading_count++;
  *details = bench->details;
  return TASK_READ;
}

/* Each item's argument is its index, plus 1. */
static bool find_item(void *context, uint64_t *index) {
  *index = ((struct bench *)context)->argument - 1;
  return true;
}

static void take_rows(struct bench *bench) {
  for (size_t i = 0; i < bench->account.row_count; i++) {
    struct record_task row = bench->account.rows[i];
    if ((row.flags & TASK_HAS_ENDED) != 0) {
      bench->ended_rows[bench->ended_row_count++ % KEPT_ROWS] = row;
      bench->task_count += row.count;
      bench->busy_us += row.length_us - row.idle_us;
    }
  }
  bench->account.row_count = 0;
}

static void glance(struct bench *bench, uint64_t after_us, enum worker_state state,
                   uintptr_t task) {
  bench->now_us += after_us;
  worker_account_observe(&bench->account, &bench->budget,
                         (struct worker_glance){state, task, bench->argument}, bench->now_us,
                         &(struct task_questions){read_task, find_item, bench});
  take_rows(bench);
}

static void begin(struct bench *bench, uint64_t item_count) {
  *bench = (struct bench){.details.item_count = item_count};
  glance(bench, START_US, WORKER_IDLE, 0);
}

static void a_million_tiny_tasks_keep_their_count_and_time_in_few_rows(void **state) {
  (void)state;
  static const uint64_t count = 1000000;
  struct bench bench;
  begin(&bench, 1);
  for (uint64_t i = 0; i < count; i++) {
    glance(&bench, 20, WORKER_SENDING, 1);
    glance(&bench, 10, WORKER_IDLE, 0);
    assert_in_range(bench.task_count, i - i / 16 > 16 ? i - i / 16 - 16 : 0, i + 1);
  }
  worker_account_settle(&bench.account);
  take_rows(&bench);
  assert_int_equal(bench.task_count, count);
  assert_int_equal(bench.busy_us, 20 * count);
  assert_in_range(bench.reading_count, 1000, 2000);
  assert_in_range(bench.ended_row_count, 1000, 4000);

  /* With the budget spent, a long one still has its own row. */
  bench.ended_row_count = 0;
  glance(&bench, 10000, WORKER_SENDING, 1);
  assert_int_equal(bench.ended_row_count, 1);
  assert_int_equal(bench.ended_rows[0].length_us, 10000);
  assert_int_equal(bench.ended_rows[0].flags, TASK_HAS_ENDED);
}

static void tasks_that_follow_each_other_share_the_time_between_two_glances(void **state) {
  (void)state;
  struct bench bench;
  begin(&bench, 1);
  glance(&bench, 4000, WORKER_RUNNING, 1);
  glance(&bench, 4000, WORKER_RUNNING, 1);
  glance(&bench, 4000, WORKER_RUNNING, 2);
  glance(&bench, 4000, WORKER_UNKNOWN, 0);
  glance(&bench, 4000, WORKER_IDLE, 0);
  assert_int_equal(bench.ended_row_count, 2);
  assert_int_equal(bench.ended_rows[0].start_us, START_US);
  assert_int_equal(bench.ended_rows[0].length_us, 10000);
  assert_int_equal(bench.ended_rows[1].length_us, 10000);
}

static void a_long_item_of_a_chunk_gets_a_row_of_its_own(void **state) {
  (void)state;
  struct bench bench;
  begin(&bench, 6);
  for (uintptr_t argument = 1; argument <= 3; argument++) {
    bench.argument = argument;
    glance(&bench, 10000, WORKER_RUNNING, 1);
  }
  glance(&bench, 500000, WORKER_RUNNING, 1);
  bench.argument = 4;
  glance(&bench, 10000, WORKER_RUNNING, 1);
  glance(&bench, 25000, WORKER_SENDING, 1);
  assert_int_equal(bench.ended_row_count, 3);
  assert_int_equal(bench.ended_rows[0].count, 2);
  assert_int_equal(bench.ended_rows[1].count, 1);
  assert_int_equal(bench.ended_rows[1].length_us, 510000);
  assert_int_equal(bench.ended_rows[2].count, 3);
  assert_int_equal(bench.ended_rows[2].flags, TASK_HAS_ENDED | TASK_CONTINUES_CHUNK);
}

static void a_pools_counter_tells_of_tasks_that_no_glance_has_met(void **state) {
  (void)state;
  struct bench bench;
  begin(&bench, 1);
  bench.details.finished_count = 99;
  glance(&bench, 4000, WORKER_RUNNING, 1);
  glance(&bench, 100, WORKER_IDLE, 0);
  assert_int_equal(bench.task_count, 100);
  assert_int_equal(bench.ended_rows[0].flags, TASK_HAS_ENDED | TASK_IS_ESTIMATE);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_million_tiny_tasks_keep_their_count_and_time_in_few_rows),
      cmocka_unit_test(tasks_that_follow_each_other_share_the_time_between_two_glances),
      cmocka_unit_test(a_long_item_of_a_chunk_gets_a_row_of_its_own),
      cmocka_unit_test(a_pools_counter_tells_of_tasks_that_no_glance_has_met),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
