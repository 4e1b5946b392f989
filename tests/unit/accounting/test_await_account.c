#include "profiler/format/record_decoder.h"
#include "runtime/accounting/await_policy.h"
#include "runtime/stream/await_sender.h"
#include "tests/unit/format/testing.h"

enum {
  START_US = 1000000,
  STACK_COUNT = 4,
};

static struct await_account account;
static struct outbox outbox;
static uint64_t sent_us[STACK_COUNT];

static int clear(void **state) {
  (void)state;
  account = (struct await_account){0};
  outbox_remove(&outbox, outbox.size);
  for (size_t i = 0; i < STACK_COUNT; i++) {
    sent_us[i] = 0;
  }
  return 0;
}

static void send_and_sum(void) {
  static struct decoded_record decoded;
  await_sender_send(&account, &outbox);
  for (size_t done = 0; done < outbox.size; done += decoded.size_bytes) {
    assert_int_equal(record_decode(outbox.bytes + done, outbox.size - done, &decoded), RECORD_OK);
    for (size_t i = 0; i < decoded.record.awaits.values.count; i += RECORD_PIPE_AWAIT_WIDTH) {
      sent_us[decoded.numbers[i]] += decoded.numbers[i + RECORD_CONTEXT_WIDTH];
    }
  }
  outbox_remove(&outbox, outbox.size);
}

static void find_tasks(uint64_t time_us, uint32_t stack, uint64_t count) {
  await_account_begin_scan(&account, START_US + time_us);
  await_account_add(&account, context_of_stack(stack), count * AWAIT_WEIGHT_OF_TASK);
  await_account_charge(&account, START_US + time_us);
}

static void two_scans_share_the_time_between_them(void **state) {
  (void)state;
  find_tasks(0, 1, 3);
  find_tasks(1000, 2, 1);
  send_and_sum();
  assert_int_equal(sent_us[1], 3 * 500);
  assert_int_equal(sent_us[2], 500);
}

static void tasks_that_stay_are_charged_once_however_often_it_sends(void **state) {
  (void)state;
  find_tasks(0, 1, 10000);
  for (uint64_t time_us = 100; time_us <= 1000; time_us += 100) {
    await_account_charge(&account, START_US + time_us);
    send_and_sum();
  }
  assert_int_equal(sent_us[1], 10000 * 1000);
}

static void a_stack_that_has_been_left_and_sent_makes_room(void **state) {
  (void)state;
  find_tasks(0, 1, 1);
  find_tasks(1000, 2, 1);
  send_and_sum();
  assert_int_equal(account.count, 1);
}

static void a_few_tasks_of_one_kind_are_all_read_beside_a_crowd_of_another(void **state) {
  (void)state;
  static struct await_choice choices[2];
  const size_t counts[] = {3, 50000};
  struct await_plan plan = {.read_count = AWAIT_CHOICE_MAX_CHOSEN};
  for (uint32_t kind = 0; kind < 2; kind++) {
    struct await_choice *choice = &choices[kind];
    await_choice_begin_listing(choice, 0);
    for (uintptr_t id = 1; id <= counts[kind]; id++) {
      await_choice_list(choice, id);
    }
    await_choice_end_listing(choice, counts[kind]);
    await_choice_choose(choice, await_policy_share(plan, counts[kind], counts[0] + counts[1]));
    for (size_t i = 0; i < choice->chosen_count; i++) {
      choice->chosen[i].is_suspended = true;
      choice->chosen[i].context = context_of_stack(kind + 1);
    }
  }
  struct await_policy policy = {.changed_us = START_US, .observed_us = START_US + 1000};
  await_policy_finish_scan(&policy, &account, choices, 2, plan, &(struct await_scan_result){0});
  send_and_sum();
  assert_int_equal(choices[0].chosen_count, 3);
  assert_int_equal(sent_us[1], 3 * 1000);
  assert_in_range(sent_us[2], 49999 * 1000, 50000 * 1000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(two_scans_share_the_time_between_them, clear),
      cmocka_unit_test_setup(tasks_that_stay_are_charged_once_however_often_it_sends, clear),
      cmocka_unit_test_setup(a_stack_that_has_been_left_and_sent_makes_room, clear),
      cmocka_unit_test_setup(a_few_tasks_of_one_kind_are_all_read_beside_a_crowd_of_another, clear),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
