/* Short lists of observations, and the exact samples that each must give. Times are in
 * microseconds. */
#include "runtime/accounting/thread_account.h"
#include "tests/unit/format/testing.h"

enum {
  WORK = 10,
  SLEEP,
  READ,
  PARSE,
  MAX_SAMPLES = 32,
};

static struct process_account process;
static struct thread_account account;
static struct sample samples[MAX_SAMPLES];
static size_t sample_count;

static void keep(void *sink, const struct sample *sample) {
  (void)sink;
  assert_true(sample_count < MAX_SAMPLES);
  samples[sample_count++] = *sample;
}

static int open_account(void **state) {
  (void)state;
  sample_count = 0;
  process = (struct process_account){.interval_us = 8000, .tick_us = 1000, .charge = keep};
  thread_account_open(&account, &process, 0, 1, (struct clock_reading){0});
  return 0;
}

static struct observation seen(enum observation_kind kind, uint32_t stack, uint64_t time_us,
                               uint64_t cpu_us) {
  bool is_waiting = kind == OBSERVED_BLOCKED || kind == OBSERVED_WAIT_END;
  return (struct observation){
      .kind = kind,
      .now = {time_us, cpu_us},
      .context = {.stack = stack, .activity = is_waiting ? ACTIVITY_BLOCKED : ACTIVITY_PYTHON}};
}

static void ran(uint32_t stack, uint64_t time_us, uint64_t cpu_us) {
  struct observation observation = seen(OBSERVED_TIMER, stack, time_us, cpu_us);
  assert_true(thread_account_observe(&account, &observation));
}

static bool in_call(enum observation_kind kind, uint32_t stack, uint64_t began_us, uint64_t time_us,
                    uint64_t cpu_us) {
  struct observation observation = seen(kind, stack, time_us, cpu_us);
  observation.call.began_us = began_us;
  return thread_account_observe(&account, &observation);
}

static void blocked(uint32_t stack, uint64_t time_us, uint64_t cpu_us) {
  assert_true(in_call(OBSERVED_BLOCKED, stack, 0, time_us, cpu_us));
}

static void settle(uint64_t time_us, uint64_t cpu_us) {
  struct observation last = seen(OBSERVED_RUNNABLE, STACK_NONE, time_us, cpu_us);
  thread_account_settle(&account, &last);
}

static void assert_charged(uint32_t stack, uint64_t cpu_us, uint64_t wall_us) {
  struct sample sum = {0};
  for (size_t i = 0; i < sample_count; i++) {
    sum.cpu_us += samples[i].context.stack == stack ? samples[i].cpu_us : 0;
    sum.wall_us += samples[i].context.stack == stack ? samples[i].wall_us : 0;
  }
  assert_int_equal(sum.cpu_us, cpu_us);
  assert_int_equal(sum.wall_us, wall_us);
}

static void cpu_time_never_goes_to_the_sleep_that_follows_it(void **state) {
  (void)state;
  ran(WORK, 1000, 1000);
  blocked(SLEEP, 10000, 3000);
  ran(WORK, 12000, 4000);
  settle(12500, 4500);
  assert_charged(WORK, 4500, 4500);
  assert_charged(SLEEP, 0, 8000);
}

static void two_cpu_samples_share_the_gap_unless_the_second_was_held_up(void **state) {
  (void)state;
  ran(WORK, 1000, 1000);
  ran(PARSE, 9000, 9000);
  ran(READ, 109000, 109000);
  assert_charged(WORK, 5000, 5000);
  assert_charged(PARSE, 9000, 9000);
  assert_charged(READ, 95000, 95000);
}

static void two_waits_share_the_gap_between_polls(void **state) {
  (void)state;
  blocked(SLEEP, 1000, 0);
  blocked(SLEEP, 2000, 0);
  blocked(READ, 3000, 0);
  settle(4000, 0);
  assert_charged(SLEEP, 0, 2500);
  assert_charged(READ, 0, 1500);
}

static void waiting_for_a_core_goes_with_the_work(void **state) {
  (void)state;
  struct observation poll = seen(OBSERVED_BLOCKED, READ, 10000, 3000);
  poll.queued_us = (struct counter){true, 6000};
  assert_true(thread_account_observe(&account, &poll));
  ran(WORK, 11000, 4000);
  assert_charged(WORK, 4000, 10000);
  assert_charged(READ, 0, 1000);
}

static void a_timed_call_that_polls_find_too_is_charged_once(void **state) {
  (void)state;
  assert_true(in_call(OBSERVED_BLOCKED, SLEEP, 3000, 10000, 1000));
  assert_true(in_call(OBSERVED_BLOCKED, SLEEP, 3000, 20000, 1000));
  assert_true(in_call(OBSERVED_WAIT_END, SLEEP, 3000, 23000, 1000));
  assert_true(in_call(OBSERVED_WAIT_END, READ, 23000, 24000, 1000));
  thread_account_forget_contexts(&account);
  assert_charged(SLEEP, 0, 22000);
  assert_charged(READ, 0, 1000);
}

static void a_poll_that_the_thread_has_overtaken_is_ignored(void **state) {
  (void)state;
  assert_true(in_call(OBSERVED_WAIT_END, SLEEP, 1000, 5000, 1000));
  assert_false(in_call(OBSERVED_BLOCKED, SLEEP, 1000, 4990, 1000));
  assert_false(in_call(OBSERVED_BLOCKED, SLEEP, 1000, 5010, 1000));
  assert_false(account.is_blocked);
}

static void a_wait_that_has_not_ended_is_the_last_sample(void **state) {
  (void)state;
  ran(WORK, 1000, 1000);
  assert_true(in_call(OBSERVED_WAIT_END, READ, 1000, 2000, 1000));
  assert_true(in_call(OBSERVED_BLOCKED, SLEEP, 3000, 9000, 2000));
  assert_int_equal(samples[sample_count - 1].context.stack, SLEEP);
  settle(9000, 2000);
  assert_int_equal(samples[sample_count - 1].context.stack, SLEEP);
}

static void time_without_any_sample_is_shown_as_such(void **state) {
  (void)state;
  settle(700, 300);
  assert_charged(STACK_NOT_SAMPLED, 300, 700);
  assert_false(samples[0].context.is_estimate);
}

static void a_brief_thread_borrows_only_from_one_that_was_started_alike(void **state) {
  (void)state;
  ran(WORK, 300, 300);
  settle(500, 500);
  assert_false(samples[sample_count - 1].context.is_estimate);
  thread_account_open(&account, &process, 1, 1, (struct clock_reading){0});
  settle(400, 400);
  assert_true(samples[sample_count - 1].context.is_estimate);
  thread_account_open(&account, &process, 1, 2, (struct clock_reading){0});
  settle(200, 200);
  assert_charged(WORK, 900, 900);
  assert_charged(STACK_NOT_SAMPLED, 200, 200);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(cpu_time_never_goes_to_the_sleep_that_follows_it, open_account),
      cmocka_unit_test_setup(two_cpu_samples_share_the_gap_unless_the_second_was_held_up,
                             open_account),
      cmocka_unit_test_setup(two_waits_share_the_gap_between_polls, open_account),
      cmocka_unit_test_setup(waiting_for_a_core_goes_with_the_work, open_account),
      cmocka_unit_test_setup(a_timed_call_that_polls_find_too_is_charged_once, open_account),
      cmocka_unit_test_setup(a_poll_that_the_thread_has_overtaken_is_ignored, open_account),
      cmocka_unit_test_setup(a_wait_that_has_not_ended_is_the_last_sample, open_account),
      cmocka_unit_test_setup(time_without_any_sample_is_shown_as_such, open_account),
      cmocka_unit_test_setup(a_brief_thread_borrows_only_from_one_that_was_started_alike,
                             open_account),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
