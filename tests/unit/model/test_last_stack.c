/* Where threads and tasks are now, or were at the end. */
#include "tests/unit/model/draft.h"

enum {
  START_US = 1000000,
  SECOND_US = 1000000,
  SIGNAL_INT = 2,
  STUCK_LINE = 5,
  CLEAN_UP_LINE = 9,
};

struct scene {
  struct draft draft;
  uint64_t stuck;
  uint64_t clean_up;
};

/* A main process and its child, which both wait at one line for three seconds. */
static struct scene begin_stuck_run(void) {
  struct scene scene = {.draft = draft_begin("host", START_US)};
  struct draft *draft = &scene.draft;
  draft_process(draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  draft_process(draft, 1, PROCESS_ORIGIN_FORK, "python|app.py");
  scene.stuck = draft_context(
      draft, (struct record_context){.stack = draft_stack(draft, 0, "/project/app.py:main:5"),
                                     .activity = ACTIVITY_BLOCKED});
  scene.clean_up = draft_plain_context(draft, draft_stack(draft, 0, "/project/app.py:main:9"));
  for (uint64_t thread = 1; thread <= 2; thread++) {
    draft_sample_in(draft, thread, scene.clean_up, SECOND_US, SECOND_US);
    draft_sample_in(draft, thread, scene.stuck, 0, 1);
  }
  return scene;
}

static void clean_up(struct scene *scene, uint64_t thread) {
  draft_sample_in(&scene->draft, thread, scene->stuck, 0, (uint64_t)3 * SECOND_US);
  draft_sample_in(&scene->draft, thread, scene->clean_up, SECOND_US, SECOND_US);
}

static void interrupt(struct scene *scene, uint64_t time_us) {
  DRAFT_ADD(&scene->draft, RECORD_EVENT,
            .event = {EVENT_INTERRUPTED, time_us, .process = 1, .value = SIGNAL_INT});
}

static uint32_t last_line(const struct profile *profile, uint32_t thread) {
  return profile_stack(profile, profile_thread(profile, thread)->last.stack)->line;
}

static void a_waiting_thread_has_been_there_since_its_first_sample(void **state) {
  (void)state;
  struct scene scene = begin_stuck_run();
  draft_sample_in(&scene.draft, 1, scene.stuck, 0, SECOND_US);
  DRAFT_ADD(&scene.draft, RECORD_CHECKPOINT, .checkpoint = {.time_us = (uint64_t)4 * SECOND_US});
  struct profile profile = {0};
  assert_int_equal(draft_finish(&scene.draft, &profile), PROFILE_OK);
  struct last_stack last = profile_thread(&profile, 1)->last;
  assert_int_equal(last_line(&profile, 1), STUCK_LINE);
  assert_int_equal(last.activity, ACTIVITY_BLOCKED);
  assert_int_equal(last.unix_us - last.since_unix_us, 3 * SECOND_US);
  profile_free(&profile);
}

static void the_interpreters_shutdown_is_no_last_stack(void **state) {
  (void)state;
  struct scene scene = begin_stuck_run();
  uint64_t function = DRAFT_ADD(&scene.draft, RECORD_FUNCTION,
                                .function.name = record_text(RECORD_NAME_INTERPRETER));
  draft_sample(&scene.draft, 1, DRAFT_ADD(&scene.draft, RECORD_STACK, .stack.function = function),
               9, 9);
  draft_end(&scene.draft, (uint64_t)2 * SECOND_US);
  struct profile profile = {0};
  assert_int_equal(draft_finish(&scene.draft, &profile), PROFILE_OK);
  assert_int_equal(last_line(&profile, 1), STUCK_LINE);
  profile_free(&profile);
}

static void an_interruption_counts_only_if_the_end_follows_soon(void **state) {
  (void)state;
  static const struct {
    uint64_t again_s, end_s;
    uint32_t line;
  } cases[] = {
      {0, 6, STUCK_LINE}, {12, 20, STUCK_LINE}, {0, 60, CLEAN_UP_LINE}, {59, 60, CLEAN_UP_LINE}};
  for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
    struct scene scene = begin_stuck_run();
    interrupt(&scene, (uint64_t)4 * SECOND_US);
    clean_up(&scene, 1);
    clean_up(&scene, 2);
    if (cases[i].again_s != 0) {
      interrupt(&scene, cases[i].again_s * SECOND_US);
    }
    draft_end(&scene.draft, cases[i].end_s * SECOND_US);
    struct profile profile = {0};
    assert_int_equal(draft_finish(&scene.draft, &profile), PROFILE_OK);
    assert_int_equal(last_line(&profile, 1), cases[i].line);
    assert_int_equal(last_line(&profile, 2), cases[i].line);
    profile_free(&profile);
  }
}

static void a_wait_corrects_a_child_that_was_written_before_the_interruption(void **state) {
  (void)state;
  struct scene scene = begin_stuck_run();
  clean_up(&scene, 2);
  DRAFT_ADD(&scene.draft, RECORD_WAIT,
            .wait = {2, scene.stuck, .began_us = SECOND_US, .ended_us = 4 * SECOND_US + 1,
                     .outcome = WAIT_SATISFIED});
  interrupt(&scene, (uint64_t)4 * SECOND_US);
  draft_end(&scene.draft, (uint64_t)6 * SECOND_US);
  struct profile profile = {0};
  assert_int_equal(draft_finish(&scene.draft, &profile), PROFILE_OK);
  assert_int_equal(last_line(&profile, 2), STUCK_LINE);
  assert_non_null(last_stack_wait(&profile, 2));
  profile_free(&profile);
}

static void a_child_that_got_the_signal_first_is_still_in_its_wait(void **state) {
  (void)state;
  struct scene scene = begin_stuck_run();
  uint64_t signal_us = (uint64_t)4 * SECOND_US;
  interrupt(&scene, signal_us + 100);
  DRAFT_ADD(&scene.draft, RECORD_EVENT,
            .event = {EVENT_INTERRUPTED, signal_us, .process = 2, .value = SIGNAL_INT});
  DRAFT_ADD(&scene.draft, RECORD_WAIT,
            .wait = {2, scene.stuck, .began_us = SECOND_US, .ended_us = signal_us + 1,
                     .outcome = WAIT_SATISFIED});
  clean_up(&scene, 2);
  draft_end(&scene.draft, (uint64_t)6 * SECOND_US);
  struct profile profile = {0};
  assert_int_equal(draft_finish(&scene.draft, &profile), PROFILE_OK);
  assert_non_null(last_stack_wait(&profile, 2));
  profile_free(&profile);
}

static void a_list_of_tasks_from_after_the_signal_does_not_count(void **state) {
  (void)state;
  struct scene scene = begin_stuck_run();
  uint64_t tasks[] = {scene.stuck, 7};
  DRAFT_ADD(&scene.draft, RECORD_SUSPENDED, .suspended = {1, SECOND_US, {tasks, 2}});
  DRAFT_ADD(&scene.draft, RECORD_SUSPENDED, .suspended = {1, (uint64_t)5 * SECOND_US});
  interrupt(&scene, (uint64_t)4 * SECOND_US);
  draft_end(&scene.draft, (uint64_t)6 * SECOND_US);
  struct profile profile = {0};
  assert_int_equal(draft_finish(&scene.draft, &profile), PROFILE_OK);
  assert_int_equal(profile_process(&profile, 1)->last.suspended.count, 1);
  profile_free(&profile);
}

static void the_span_ends_stacks_tasks_and_stops(void **state) {
  (void)state;
  for (uint64_t until_s = 3; until_s <= 5; until_s += 2) {
    struct scene scene = begin_stuck_run();
    uint64_t tasks[] = {scene.stuck, 7};
    DRAFT_ADD(&scene.draft, RECORD_SUSPENDED, .suspended = {1, SECOND_US, {tasks, 2}});
    clean_up(&scene, 1);
    DRAFT_ADD(&scene.draft, RECORD_SUSPENDED, .suspended = {1, (uint64_t)4 * SECOND_US});
    DRAFT_ADD(&scene.draft, RECORD_EVENT, .event = {EVENT_STOPPED, (uint64_t)4 * SECOND_US, 1});
    draft_end(&scene.draft, (uint64_t)6 * SECOND_US);
    struct profile profile = {.selection.until_us = until_s * SECOND_US};
    assert_int_equal(draft_finish(&scene.draft, &profile), PROFILE_OK);
    bool is_early = until_s == 3;
    const struct last_process_state *last = &profile_process(&profile, 1)->last;
    assert_int_equal(last_line(&profile, 1), is_early ? STUCK_LINE : CLEAN_UP_LINE);
    assert_int_equal(last->suspended.count > 0 ? last->suspended.items[0].count : 0,
                     is_early ? 7 : 0);
    assert_int_equal(last->is_stopped, !is_early);
    profile_free(&profile);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_waiting_thread_has_been_there_since_its_first_sample),
      cmocka_unit_test(the_interpreters_shutdown_is_no_last_stack),
      cmocka_unit_test(an_interruption_counts_only_if_the_end_follows_soon),
      cmocka_unit_test(a_wait_corrects_a_child_that_was_written_before_the_interruption),
      cmocka_unit_test(a_child_that_got_the_signal_first_is_still_in_its_wait),
      cmocka_unit_test(a_list_of_tasks_from_after_the_signal_does_not_count),
      cmocka_unit_test(the_span_ends_stacks_tasks_and_stops),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
