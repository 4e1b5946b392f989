/* The accounting core against a simulated machine, whose truth is known. Every run here is the same
 * each time. The scheduler checks in all of them that each thread's samples add up to its clocks.
 */
#include "profiler/system/clock.h"
#include "tests/unit/accounting/scheduler.h"
#include "tests/unit/format/testing.h"

enum {
  SEED_COUNT = 4
};

#define MS(count) ((uint64_t)(count)*US_PER_MS)
#define SECONDS(count) ((uint64_t)(count)*US_PER_S)

/* What the profile says of a step is within so many percent of the truth. */
#define assert_close(outcome, step, field, percent)                                                \
  assert_in_range((outcome).charged[FIRST_LINE + (step)].field,                                    \
                  (outcome).truth[FIRST_LINE + (step)].field *(100 - (percent)) / 100,             \
                  (outcome).truth[FIRST_LINE + (step)].field * (100 + (percent)) / 100)

static struct line_times sum_of(const struct line_times lines[LINE_COUNT]) {
  struct line_times sum = {0};
  for (size_t i = 0; i < LINE_COUNT; i++) {
    sum.blocked_us += lines[i].blocked_us;
    sum.gil_us += lines[i].gil_us;
    sum.core_us += lines[i].core_us;
    sum.stopped_us += lines[i].stopped_us;
  }
  return sum;
}

static struct mishap random_mishap(uint64_t *seed, uint64_t most_per_second, uint64_t longest_us) {
  uint64_t per_second = random_next(seed) % 2 * (1 + random_next(seed) % most_per_second);
  return (struct mishap){per_second, longest_us};
}

static struct scenario random_scenario(uint64_t seed) {
  struct scenario scenario = {.length_us = MS(600), .spread_percent = 50};
  for (size_t i = 0; i < SCHEDULER_MAX_STEPS; i++) {
    scenario.script[i].kind = (enum step_kind)(1 + random_next(&seed) % STEP_WAIT_FOR_CLOCK);
    scenario.script[i].length_us = (uint64_t)100 << random_next(&seed) % 11;
  }
  scenario.thread_count = (unsigned)(random_next(&seed) % 4);
  scenario.lap_count = (unsigned)(random_next(&seed) % 3);
  scenario.has_no_timer = random_next(&seed) % 4 == 0;
  scenario.has_no_proc = random_next(&seed) % 4 == 0;
  scenario.longest_wake_delay_us = random_next(&seed) % 2 * MS(5);
  scenario.missed_tick_percent = (unsigned)(random_next(&seed) % 3 * 40);
  scenario.lost_stack_percent = (unsigned)(random_next(&seed) % 3 * 30);
  scenario.preemption = random_mishap(&seed, 200, MS(20));
  scenario.steal = random_mishap(&seed, 20, MS(50));
  scenario.stall = random_mishap(&seed, 20, MS(100));
  scenario.stop = random_mishap(&seed, 4, MS(300));
  scenario.late_sampler = random_mishap(&seed, 10, MS(200));
  scenario.flush = random_mishap(&seed, 20, 0);
  scenario.renumbering = random_mishap(&seed, 10, 0);
  scenario.fork = random_mishap(&seed, 4, 0);
  return scenario;
}

static void time_is_conserved_exactly_whatever_happens(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 400; seed++) {
    struct scenario scenario = random_scenario(seed << 16);
    struct outcome outcome = scheduler_run(&scenario, seed);
    assert_int_equal(outcome.charged_total.cpu_us, outcome.true_total.cpu_us);
    assert_int_equal(outcome.charged_total.time_us, outcome.true_total.time_us);
  }
}

static void a_kill_finds_no_time_charged_twice(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 100; seed++) {
    struct scenario scenario = random_scenario(seed << 16);
    scenario.is_killed = true;
    struct outcome outcome = scheduler_run(&scenario, seed);
    assert_true(outcome.charged_total.cpu_us <= outcome.true_total.cpu_us);
    assert_true(outcome.charged_total.time_us <= outcome.true_total.time_us);
  }
}

static void a_kill_loses_at_most_two_intervals_of_work(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 100; seed++) {
    struct scenario scenario = {.script = {{STEP_WORK, MS(30)}},
                                .length_us = MS(200 + seed),
                                .has_no_timer = seed % 2 == 0,
                                .is_killed = true};
    struct outcome outcome = scheduler_run(&scenario, seed);
    assert_in_range(outcome.true_total.cpu_us - outcome.charged_total.cpu_us, 0,
                    2 * SCHEDULER_INTERVAL_US);
  }
}

static void a_short_wait_after_heavy_work_is_exact(void **state) {
  (void)state;
  struct scenario scenario = {.script = {{STEP_WORK, MS(150)},
                                         {STEP_TIMED_WAIT, MS(1)},
                                         {STEP_TIMED_WAIT, MS(20)},
                                         {STEP_WORK, MS(150)},
                                         {STEP_TIMED_WAIT, MS(100)}},
                              .length_us = SECONDS(5)};
  for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
    struct outcome outcome = scheduler_run(&scenario, seed);
    assert_close(outcome, 1, blocked_us, 1);
    assert_close(outcome, 2, blocked_us, 1);
    assert_close(outcome, 4, blocked_us, 1);
    assert_int_equal(outcome.guessed_us, 0);
  }
}

static void waits_that_bypass_the_c_library_are_found_by_polls(void **state) {
  (void)state;
  struct scenario scenario = {.script = {{STEP_WORK, MS(150)},
                                         {STEP_UNTIMED_WAIT, MS(20)},
                                         {STEP_WORK, MS(150)},
                                         {STEP_UNTIMED_WAIT, MS(100)},
                                         {STEP_TIMED_WAIT, MS(5)}},
                              .length_us = SECONDS(12)};
  for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
    struct outcome outcome = scheduler_run(&scenario, seed);
    assert_close(outcome, 1, blocked_us, 10);
    assert_close(outcome, 3, blocked_us, 3);
    assert_close(outcome, 4, blocked_us, 1);
  }
}

static void very_short_waits_are_shared_out_by_their_lengths(void **state) {
  (void)state;
  struct scenario scenario = {.script = {{STEP_WORK, 100},
                                         {STEP_TIMED_WAIT, 100},
                                         {STEP_WORK, 100},
                                         {STEP_TIMED_WAIT, 500},
                                         {STEP_GIL_WAIT, 300}},
                              .length_us = SECONDS(40),
                              .spread_percent = 30};
  struct outcome outcome = scheduler_run(&scenario, 0);
  assert_close(outcome, 1, blocked_us, 15);
  assert_close(outcome, 3, blocked_us, 5);
  assert_close(outcome, 4, gil_us, 5);
  assert_in_range(outcome.stack_count / 40, 50, 150);
}

static void a_crowd_of_waiting_threads_stays_in_budget_and_is_still_right(void **state) {
  (void)state;
  struct scenario scenario = {.script = {{STEP_WORK, 50},
                                         {STEP_TIMED_WAIT, MS(2)},
                                         {STEP_TIMED_WAIT, MS(6)},
                                         {STEP_GIL_WAIT, MS(4)}},
                              .length_us = SECONDS(4),
                              .thread_count = 100,
                              .spread_percent = 30};
  struct outcome outcome = scheduler_run(&scenario, 0);
  assert_close(outcome, 1, blocked_us, 8);
  assert_close(outcome, 2, blocked_us, 3);
  assert_close(outcome, 3, gil_us, 3);
  /* There are 25,000 waits a second. */
  assert_in_range(outcome.stack_count / 4, 2500, 4500);
}

static void work_in_step_with_the_tick_is_found(void **state) {
  (void)state;
  const uint64_t periods_us[] = {MS(4), MS(10), 16667, MS(20)};
  for (size_t i = 0; i < COUNT_OF(periods_us); i++) {
    /* Ticks would meet the two pieces of work at fixed points, or not at all. */
    struct scenario scenario = {
        .script = {{STEP_WAIT_FOR_CLOCK, periods_us[i]}, {STEP_WORK, 600}, {STEP_WORK, 1200}},
        .length_us = periods_us[i] * 12000};
    struct outcome outcome = scheduler_run(&scenario, i);
    assert_close(outcome, 1, cpu_us, 12);
    assert_close(outcome, 2, cpu_us, 6);
  }
}

static void threads_that_no_sample_meets_borrow_from_their_like_and_say_so(void **state) {
  (void)state;
  struct scenario scenario = {.script = {{STEP_WAIT_FOR_CLOCK, MS(100)}, {STEP_WORK, 400}},
                              .length_us = SECONDS(3),
                              .thread_count = 50,
                              .lap_count = 3};
  struct outcome outcome = scheduler_run(&scenario, 0);
  assert_close(outcome, 1, cpu_us, 10);
  assert_in_range(outcome.guessed_us, outcome.true_total.cpu_us / 2, outcome.true_total.cpu_us);
}

static void bursts_out_of_step_are_left_to_the_timer(void **state) {
  (void)state;
  struct scenario scenario = {
      .script = {{STEP_TIMED_WAIT, MS(6)}, {STEP_WORK, MS(1)}, {STEP_WORK, MS(3)}},
      .length_us = SECONDS(30),
      .spread_percent = 40};
  struct outcome outcome = scheduler_run(&scenario, 0);
  assert_close(outcome, 1, cpu_us, 10);
  assert_close(outcome, 2, cpu_us, 4);
  assert_in_range(outcome.round_count / 30, 15, 25);
}

static void polls_sample_a_thread_that_has_no_timer(void **state) {
  (void)state;
  struct scenario scenario = {
      .script = {{STEP_WORK, MS(20)}, {STEP_SYSTEM_CALL, MS(200)}, {STEP_UNTIMED_WAIT, MS(50)}},
      .length_us = SECONDS(20),
      .spread_percent = 20,
      .has_no_timer = true};
  struct outcome outcome = scheduler_run(&scenario, 0);
  assert_close(outcome, 0, cpu_us, 15);
  assert_close(outcome, 1, cpu_us, 3);
  assert_close(outcome, 2, blocked_us, 3);
  assert_true(outcome.charged[FIRST_LINE + 1].system_us * 100 >
              outcome.charged[FIRST_LINE + 1].cpu_us * 95);
}

static void polls_do_not_slow_down_while_they_miss_brief_bursts(void **state) {
  (void)state;
  struct scenario scenario = {.script = {{STEP_WORK, MS(1)}, {STEP_UNTIMED_WAIT, MS(6)}},
                              .length_us = SECONDS(20),
                              .spread_percent = 30,
                              .has_no_timer = true};
  for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
    assert_in_range(scheduler_run(&scenario, seed).round_count, 1900, 2100);
  }
}

static void a_long_system_call_is_the_kernels_though_ticks_are_missed(void **state) {
  (void)state;
  struct scenario scenario = {.script = {{STEP_WORK, MS(100)}, {STEP_SYSTEM_CALL, MS(300)}},
                              .length_us = SECONDS(10),
                              .missed_tick_percent = 30,
                              .preemption = {100, MS(10)}};
  struct outcome outcome = scheduler_run(&scenario, 0);
  assert_close(outcome, 0, cpu_us, 8);
  assert_close(outcome, 1, cpu_us, 3);
  assert_true(outcome.charged[FIRST_LINE + 1].system_us * 100 >
              outcome.charged[FIRST_LINE + 1].cpu_us * 95);
}

static void a_stall_goes_to_the_line_that_stood_still(void **state) {
  (void)state;
  struct scenario scenario = {.script = {{STEP_WORK, MS(5)}, {STEP_WORK, MS(45)}},
                              .length_us = SECONDS(20),
                              .spread_percent = 20,
                              .stall = {5, MS(200)}};
  for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
    struct outcome outcome = scheduler_run(&scenario, seed);
    assert_close(outcome, 0, cpu_us, 15);
  }
}

static void waiting_for_a_core_is_told_from_blocking(void **state) {
  (void)state;
  struct scenario scenario = {.script = {{STEP_WORK, MS(30)}, {STEP_TIMED_WAIT, MS(5)}},
                              .length_us = SECONDS(10),
                              .spread_percent = 20,
                              .longest_wake_delay_us = MS(6),
                              .preemption = {100, MS(20)}};
  for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
    struct outcome outcome = scheduler_run(&scenario, seed);
    assert_close(outcome, 0, core_us, 3);
    assert_close(outcome, 1, blocked_us, 12);
    assert_close(outcome, 1, core_us, 20);
  }
}

static void waiting_for_a_core_is_told_from_waiting_for_the_gil(void **state) {
  (void)state;
  struct scenario scenario = {
      .script = {{STEP_WORK, MS(5)}, {STEP_GIL_WAIT, MS(5)}, {STEP_GIL_WAIT, MS(2)}},
      .length_us = SECONDS(20),
      .thread_count = 3,
      .spread_percent = 20,
      .longest_wake_delay_us = MS(12),
      .preemption = {200, MS(40)}};
  for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
    struct outcome outcome = scheduler_run(&scenario, seed);
    uint64_t gil_us = sum_of(outcome.truth).gil_us;
    assert_in_range(sum_of(outcome.charged).gil_us, gil_us * 85 / 100, gil_us * 115 / 100);
    assert_in_range(outcome.guessed_us, 0, gil_us / 50);
  }
}

static void steal_time_is_a_wait_for_a_core_and_needs_no_search(void **state) {
  (void)state;
  struct scenario scenario = {.script = {{STEP_WORK, MS(30)}},
                              .length_us = SECONDS(10),
                              .preemption = {50, MS(10)},
                              .steal = {10, MS(50)}};
  struct outcome outcome = scheduler_run(&scenario, 0);
  assert_close(outcome, 0, core_us, 1);
  assert_int_equal(sum_of(outcome.charged).blocked_us, 0);
  assert_in_range(outcome.round_count / 10, 15, 25);
}

static void a_stopped_process_does_not_wait_for_a_core(void **state) {
  (void)state;
  struct scenario scenario = {.script = {{STEP_WORK, MS(30)}},
                              .length_us = SECONDS(10),
                              .thread_count = 2,
                              .stop = {1, SECONDS(2)}};
  for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
    struct outcome outcome = scheduler_run(&scenario, seed);
    assert_close(outcome, 0, stopped_us, 3);
    assert_in_range(sum_of(outcome.charged).core_us, 0, MS(200));
  }
}

static void stops_too_short_to_notice_are_blocked_time_and_a_guess(void **state) {
  (void)state;
  struct scenario scenario = {
      .script = {{STEP_WORK, MS(30)}}, .length_us = SECONDS(10), .stop = {50, MS(8)}};
  struct outcome outcome = scheduler_run(&scenario, 0);
  uint64_t stopped_us = sum_of(outcome.truth).stopped_us;
  assert_in_range(sum_of(outcome.charged).core_us, 0, stopped_us / 10);
  assert_in_range(outcome.guessed_us, stopped_us / 2, stopped_us);
}

static void an_idle_process_is_seldom_polled(void **state) {
  (void)state;
  const struct step scripts[] = {
      {STEP_TIMED_WAIT, SECONDS(100)}, {STEP_UNTIMED_WAIT, SECONDS(100)}, {STEP_TIMED_WAIT, 97700}};
  for (size_t i = 0; i < COUNT_OF(scripts); i++) {
    struct scenario scenario = {
        .script = {scripts[i]}, .length_us = SECONDS(30), .thread_count = 3};
    assert_in_range(scheduler_run(&scenario, 0).round_count / 30, 2, 4);
  }
}

static void where_an_in_step_thread_waits_for_a_core_is_no_sample_of_its_work(void **state) {
  (void)state;
  struct scenario scenario = {
      .script = {{STEP_WAIT_FOR_CLOCK, MS(8)}, {STEP_WORK, 700}, {STEP_SYSTEM_CALL, 100}},
      .length_us = SECONDS(60),
      .system_call_delay_us = MS(6)};
  struct outcome outcome = scheduler_run(&scenario, 0);
  /* It may still be taken to be running for a notable time. */
  assert_close(outcome, 1, cpu_us, 30);
}

static void the_timer_stands_in_for_polls_that_do_not_come(void **state) {
  (void)state;
  struct scenario scenario = {
      .script = {{STEP_WAIT_FOR_CLOCK, MS(20)}, {STEP_WORK, MS(4)}, {STEP_WORK, MS(12)}},
      .length_us = SECONDS(30),
      .late_sampler = {1000, SECONDS(100)}};
  struct outcome outcome = scheduler_run(&scenario, 0);
  assert_close(outcome, 1, cpu_us, 25);
}

static void long_work_after_an_in_step_wake_goes_back_to_the_timer(void **state) {
  (void)state;
  struct scenario scenario = {.script = {{STEP_WAIT_FOR_CLOCK, MS(20)}, {STEP_WORK, MS(500)}},
                              .length_us = SECONDS(30)};
  assert_in_range(scheduler_run(&scenario, 0).round_count / 30, 15, 35);
}

static void a_busy_thread_is_sampled_with_neither_a_timer_nor_proc(void **state) {
  (void)state;
  struct scenario scenario = {.script = {{STEP_WORK, MS(100)}, {STEP_UNTIMED_WAIT, MS(100)}},
                              .length_us = SECONDS(20),
                              .has_no_timer = true,
                              .has_no_proc = true,
                              .preemption = {300, MS(2)}};
  struct outcome outcome = scheduler_run(&scenario, 0);
  assert_close(outcome, 0, cpu_us, 10);
  assert_in_range(outcome.charged[FIRST_LINE].blocked_us, 0, outcome.truth[FIRST_LINE].cpu_us / 10);
}

static void a_preemption_between_timed_calls_starts_no_search(void **state) {
  (void)state;
  struct scenario scenario = {.script = {{STEP_WORK, MS(3)}, {STEP_TIMED_WAIT, MS(1)}},
                              .length_us = SECONDS(20),
                              .spread_percent = 40,
                              .preemption = {4, MS(5)}};
  assert_in_range(scheduler_run(&scenario, 0).round_count / 20, 15, 35);
}

static void polls_keep_up_with_a_crowd_of_untimed_waits(void **state) {
  (void)state;
  struct scenario scenario = {
      .script = {{STEP_UNTIMED_WAIT, MS(700)}, {STEP_WORK, 50}, {STEP_UNTIMED_WAIT, MS(1400)}},
      .length_us = SECONDS(6),
      .thread_count = 200,
      .spread_percent = 30};
  struct outcome outcome = scheduler_run(&scenario, 0);
  assert_close(outcome, 0, blocked_us, 10);
}

static void a_stop_is_no_wait_for_the_gil(void **state) {
  (void)state;
  struct scenario scenario = {.script = {{STEP_WORK, MS(5)}, {STEP_GIL_WAIT, MS(5)}},
                              .length_us = SECONDS(20),
                              .stop = {1, SECONDS(3)}};
  struct outcome outcome = scheduler_run(&scenario, 0);
  assert_close(outcome, 1, gil_us, 10);
}

static void long_timed_waits_need_few_polls(void **state) {
  (void)state;
  struct scenario scenario = {
      .script = {{STEP_TIMED_WAIT, SECONDS(1)}, {STEP_TIMED_WAIT, SECONDS(2)}},
      .length_us = SECONDS(30),
      .spread_percent = 20};
  assert_in_range(scheduler_run(&scenario, 0).round_count / 30, 2, 5);
}

static void costly_reports_are_made_seldom_and_still_add_up(void **state) {
  (void)state;
  struct scenario scenario = {
      .script = {{STEP_TIMED_WAIT, MS(1)}, {STEP_WORK, 50}, {STEP_TIMED_WAIT, MS(3)}},
      .length_us = SECONDS(60),
      .spread_percent = 20,
      .report_cost_us = 400};
  struct outcome outcome = scheduler_run(&scenario, 0);
  assert_close(outcome, 0, blocked_us, 10);
  assert_close(outcome, 2, blocked_us, 4);
  assert_in_range(outcome.stack_count / 60, 20, 60);
}

static void a_threads_start_does_not_stand_for_its_later_work_in_step(void **state) {
  (void)state;
  struct scenario scenario = {.script = {{STEP_WORK, 400},
                                         {STEP_WAIT_FOR_CLOCK, MS(40)},
                                         {STEP_WORK, 900},
                                         {STEP_WAIT_FOR_CLOCK, MS(40)},
                                         {STEP_WORK, 800}},
                              .length_us = SECONDS(60),
                              .thread_count = 10,
                              .lap_count = 1,
                              .spread_percent = 15};
  struct outcome outcome = scheduler_run(&scenario, 0);
  assert_close(outcome, 0, cpu_us, 20);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(time_is_conserved_exactly_whatever_happens),
      cmocka_unit_test(a_kill_finds_no_time_charged_twice),
      cmocka_unit_test(a_kill_loses_at_most_two_intervals_of_work),
      cmocka_unit_test(a_short_wait_after_heavy_work_is_exact),
      cmocka_unit_test(waits_that_bypass_the_c_library_are_found_by_polls),
      cmocka_unit_test(very_short_waits_are_shared_out_by_their_lengths),
      cmocka_unit_test(a_crowd_of_waiting_threads_stays_in_budget_and_is_still_right),
      cmocka_unit_test(work_in_step_with_the_tick_is_found),
      cmocka_unit_test(threads_that_no_sample_meets_borrow_from_their_like_and_say_so),
      cmocka_unit_test(bursts_out_of_step_are_left_to_the_timer),
      cmocka_unit_test(polls_sample_a_thread_that_has_no_timer),
      cmocka_unit_test(polls_do_not_slow_down_while_they_miss_brief_bursts),
      cmocka_unit_test(a_long_system_call_is_the_kernels_though_ticks_are_missed),
      cmocka_unit_test(a_stall_goes_to_the_line_that_stood_still),
      cmocka_unit_test(waiting_for_a_core_is_told_from_blocking),
      cmocka_unit_test(waiting_for_a_core_is_told_from_waiting_for_the_gil),
      cmocka_unit_test(steal_time_is_a_wait_for_a_core_and_needs_no_search),
      cmocka_unit_test(a_stopped_process_does_not_wait_for_a_core),
      cmocka_unit_test(stops_too_short_to_notice_are_blocked_time_and_a_guess),
      cmocka_unit_test(an_idle_process_is_seldom_polled),
      cmocka_unit_test(where_an_in_step_thread_waits_for_a_core_is_no_sample_of_its_work),
      cmocka_unit_test(the_timer_stands_in_for_polls_that_do_not_come),
      cmocka_unit_test(long_work_after_an_in_step_wake_goes_back_to_the_timer),
      cmocka_unit_test(a_busy_thread_is_sampled_with_neither_a_timer_nor_proc),
      cmocka_unit_test(a_preemption_between_timed_calls_starts_no_search),
      cmocka_unit_test(polls_keep_up_with_a_crowd_of_untimed_waits),
      cmocka_unit_test(a_stop_is_no_wait_for_the_gil),
      cmocka_unit_test(long_timed_waits_need_few_polls),
      cmocka_unit_test(costly_reports_are_made_seldom_and_still_add_up),
      cmocka_unit_test(a_threads_start_does_not_stand_for_its_later_work_in_step),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
