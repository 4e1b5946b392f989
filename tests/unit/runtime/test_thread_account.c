#include "runtime/sampling/thread_account.h"
#include "tests/unit/format/testing.h"

enum {
  WORK = 10,
  SLEEP,
  READ,
  PARSE,
  REACH_US = 5000,
};

static struct ledger ledger;
static struct outbox outbox;
static struct thread_account account;

static struct thread_moment at(uint64_t time_us, uint64_t cpu_us) {
  return (struct thread_moment){.time_us = time_us, .cpu_us = cpu_us};
}

static int open_account(void **state) {
  (void)state;
  ledger.count = 0;
  outbox.is_congested = true; /* Keeps one sum for each stack in the ledger. */
  thread_account_open(&account, &ledger, &outbox, 0, at(0, 0));
  return 0;
}

static void assert_charged(uint32_t stack, uint64_t cpu_us, uint64_t wall_us) {
  struct ledger_entry found = {0};
  for (size_t i = 0; i < ledger.count; i++) {
    if (ledger.entries[i].context.stack == stack) {
      found = ledger.entries[i];
    }
  }
  assert_int_equal(found.cpu_us, cpu_us);
  assert_int_equal(found.wall_us, wall_us);
}

static void cpu_time_never_goes_to_the_sleep_that_follows_it(void **state) {
  (void)state;
  thread_account_ran_at(&account, context_of_stack(WORK), at(1000, 1000), REACH_US);
  thread_account_found_blocked(&account, context_of_stack(SLEEP), at(10000, 3000));
  thread_account_ran_at(&account, context_of_stack(WORK), at(12000, 4000), REACH_US);
  thread_account_settle(&account, at(12500, 4500));
  assert_charged(WORK, 4500, 4500);
  assert_charged(SLEEP, 0, 8000);
}

static void two_cpu_samples_share_the_gap_unless_the_second_was_held_up(void **state) {
  (void)state;
  thread_account_ran_at(&account, context_of_stack(WORK), at(1000, 1000), REACH_US);
  thread_account_ran_at(&account, context_of_stack(PARSE), at(9000, 9000), REACH_US);
  thread_account_ran_at(&account, context_of_stack(READ), at(109000, 109000), REACH_US);
  assert_charged(WORK, 5000, 5000);
  assert_charged(PARSE, 9000, 9000);
  assert_charged(READ, 95000, 95000);
}

static void two_waits_share_the_gap_between_looks(void **state) {
  (void)state;
  thread_account_found_blocked(&account, context_of_stack(SLEEP), at(1000, 0));
  thread_account_found_blocked(&account, context_of_stack(SLEEP), at(2000, 0));
  thread_account_found_blocked(&account, context_of_stack(READ), at(3000, 0));
  thread_account_settle(&account, at(4000, 0));
  assert_charged(SLEEP, 0, 2500);
  assert_charged(READ, 0, 1500);
}

static void waiting_for_a_core_goes_with_the_work(void **state) {
  (void)state;
  thread_account_was_queued(&account, 6000, at(10000, 3000));
  thread_account_found_blocked(&account, context_of_stack(READ), at(10000, 3000));
  thread_account_ran_at(&account, context_of_stack(WORK), at(11000, 4000), REACH_US);
  assert_charged(WORK, 4000, 10000);
  assert_charged(READ, 0, 1000);
}

static void time_without_any_sample_is_shown_as_such(void **state) {
  (void)state;
  thread_account_settle(&account, at(700, 300));
  assert_charged(STACK_NOT_SAMPLED, 300, 700);
}

static void any_course_of_events_adds_up_to_the_clocks(void **state) {
  uint64_t seed = 1;
  for (unsigned round = 0; round < 200; round++) {
    open_account(state);
    struct thread_moment now = at(0, 0);
    for (unsigned step = 0; step < 100; step++) {
      uint64_t ran_us = random_next(&seed) % 5000;
      now = at(now.time_us + ran_us + 1 + random_next(&seed) % 5000, now.cpu_us + ran_us);
      switch (random_next(&seed) % 5) {
        case 0:
          thread_account_ran_at(&account, context_of_stack(WORK), now, REACH_US);
          break;
        case 1:
          thread_account_found_runnable(&account, now);
          break;
        case 2:
          thread_account_was_queued(&account, random_next(&seed) % 9000, now);
          break;
        case 3:
          thread_account_drop_stacks(&account);
          break;
        default:
          thread_account_found_blocked(&account, context_of_stack(SLEEP + random_next(&seed) % 2),
                                       now);
          break;
      }
    }
    thread_account_settle(&account, now);
    struct thread_moment sum = at(0, 0);
    for (size_t i = 0; i < ledger.count; i++) {
      sum = at(sum.time_us + ledger.entries[i].wall_us, sum.cpu_us + ledger.entries[i].cpu_us);
    }
    assert_int_equal(sum.cpu_us, now.cpu_us);
    assert_int_equal(sum.time_us, now.time_us);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(cpu_time_never_goes_to_the_sleep_that_follows_it, open_account),
      cmocka_unit_test_setup(two_cpu_samples_share_the_gap_unless_the_second_was_held_up,
                             open_account),
      cmocka_unit_test_setup(two_waits_share_the_gap_between_looks, open_account),
      cmocka_unit_test_setup(waiting_for_a_core_goes_with_the_work, open_account),
      cmocka_unit_test_setup(time_without_any_sample_is_shown_as_such, open_account),
      cmocka_unit_test(any_course_of_events_adds_up_to_the_clocks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
