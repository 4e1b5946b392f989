/* How the reader joins a pool's tasks with their submissions. */
#include "tests/unit/model/draft.h"

enum {
  START_US = 1000000,
  END_US = 1000,
  POOL = 77,
  WORK = 1, /* The first function. */
};

/* A main process and two workers, with one thread each. */
static struct draft begin(void) {
  struct draft draft = draft_begin("host", START_US);
  uint64_t stack = draft_stack(&draft, 0, "/project/a.py:work:3");
  for (uint64_t number = 1; number <= 3; number++) {
    draft_process(&draft, number > 1, number > 1 ? PROCESS_ORIGIN_FORK : PROCESS_ORIGIN_ROOT, "a");
    draft_sample(&draft, number, stack, END_US, END_US);
  }
  DRAFT_ADD(&draft, RECORD_WORKER, .worker = {2, POOL});
  DRAFT_ADD(&draft, RECORD_WORKER, .worker = {3, POOL});
  return draft;
}

static void add_task(struct draft *draft, uint64_t thread, uint64_t job, uint64_t start_us,
                     uint64_t length_us) {
  DRAFT_ADD(draft, RECORD_TASK,
            .task = {.thread = thread,
                     .function = WORK,
                     .job = job,
                     .start_us = start_us,
                     .length_us = length_us,
                     .count = 1,
                     .flags = length_us != 0 ? TASK_HAS_ENDED : 0});
}

static struct profile finish(struct draft *draft) {
  struct profile profile = {0};
  draft_end(draft, END_US);
  assert_int_equal(draft_finish(draft, &profile), PROFILE_OK);
  return profile;
}

static void a_task_has_the_submission_of_its_pool_and_job(void **state) {
  (void)state;
  struct draft draft = begin();
  add_task(&draft, 3, 6, 100, 50);
  add_task(&draft, 2, 8, 100, 50);
  uint64_t place = draft_plain_context(&draft, draft_stack(&draft, 0, "/project/a.py:main:9"));
  DRAFT_ADD(&draft, RECORD_SUBMISSION, .submission = {1, place, POOL, 5, 3, 10, 20, 0});
  DRAFT_ADD(&draft, RECORD_SUBMISSION, .submission = {1, place, POOL + 1, 8, 1, 10, 0, 0});
  struct profile profile = finish(&draft);
  const struct profile_task *tasks = profile.tasks.items;
  assert_int_equal(profile.tasks.count, 2);
  assert_int_equal(profile.tasks.pool_count, 1);
  assert_int_equal(tasks[0].thread, 2);
  assert_int_equal(tasks[0].submitting_thread, 0);
  assert_int_equal(tasks[0].submitted_unix_us, 0);
  assert_int_equal(tasks[1].pool, 1);
  assert_int_equal(tasks[1].submitted_unix_us, START_US + 20);
  assert_int_equal(profile_stack(&profile, tasks[1].submitting_stack)->line, 9);
  profile_free(&profile);
}

static void an_open_task_is_replaced_or_lasts_to_the_end(void **state) {
  (void)state;
  struct draft draft = begin();
  add_task(&draft, 2, 1, 100, 0);
  DRAFT_ADD(&draft, RECORD_TASK, .task = {2, 0, 1, 100, 50, 0, 4, TASK_HAS_ENDED});
  add_task(&draft, 2, 2, 200, 0);
  struct profile profile = finish(&draft);
  const struct profile_task *tasks = profile.tasks.items;
  assert_int_equal(profile.tasks.count, 2);
  assert_true(tasks[0].has_ended);
  assert_int_equal(tasks[0].count, 4);
  assert_int_equal(tasks[0].function, tasks[1].function);
  assert_false(tasks[1].has_ended);
  assert_int_equal(tasks[1].busy_us, END_US - 200);
  assert_int_equal(tasks[0].end_unix_us, START_US + 150);
  assert_int_equal(tasks[1].end_unix_us, START_US + END_US);
  profile_free(&profile);
}

static void a_task_of_a_thread_that_is_no_worker_is_skipped(void **state) {
  (void)state;
  struct draft draft = begin();
  add_task(&draft, 1, 1, 100, 50);
  struct profile profile = finish(&draft);
  assert_int_equal(profile.tasks.count, 0);
  profile_free(&profile);
}

static uint64_t context_in_request(struct draft *draft, uint64_t stack, const char *name) {
  uint64_t function =
      DRAFT_ADD(draft, RECORD_FUNCTION,
                .function = {.line = LABEL_ORIGIN_REQUEST, .name = record_text(name)});
  uint64_t label = DRAFT_ADD(draft, RECORD_STACK, .stack = {.function = function});
  return draft_context(draft, (struct record_context){.stack = stack, .label = label});
}

/* A worker's one sample was taken in the first of two requests, and spans the tasks of both. */
static uint64_t cpu_us_of_request(const char *name) {
  struct draft draft = draft_begin("host", START_US);
  uint64_t stack = draft_stack(&draft, 0, "/project/a.py:work:3");
  uint64_t first = context_in_request(&draft, stack, "GET /first");
  uint64_t second = context_in_request(&draft, stack, "GET /second");
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "a");
  draft_process(&draft, 1, PROCESS_ORIGIN_FORK, "a");
  draft_sample_in(&draft, 2, first, END_US, END_US);
  DRAFT_ADD(&draft, RECORD_WORKER, .worker = {2, POOL});
  DRAFT_ADD(&draft, RECORD_SUBMISSION, .submission = {1, first, POOL, 1, 1, 0, 0, 0});
  DRAFT_ADD(&draft, RECORD_SUBMISSION, .submission = {1, second, POOL, 2, 1, 850, 0, 0});
  add_task(&draft, 2, 1, 0, 800);
  add_task(&draft, 2, 2, 900, 100);
  draft_end(&draft, END_US);
  struct profile profile = {.selection.label = name};
  assert_int_equal(draft_finish(&draft, &profile), PROFILE_OK);
  assert_int_equal(profile.tasks.count, 1);
  uint64_t cpu_us = profile_process(&profile, 2)->time.cpu_us;
  profile_free(&profile);
  return cpu_us;
}

static void a_sample_counts_for_one_request(void **state) {
  (void)state;
  assert_int_equal(cpu_us_of_request("GET /first"), END_US);
  assert_int_equal(cpu_us_of_request("GET /second"), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_task_has_the_submission_of_its_pool_and_job),
      cmocka_unit_test(an_open_task_is_replaced_or_lasts_to_the_end),
      cmocka_unit_test(a_task_of_a_thread_that_is_no_worker_is_skipped),
      cmocka_unit_test(a_sample_counts_for_one_request),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
