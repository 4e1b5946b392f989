/* --view=stacks: its groups, their order, and the frames that it shows. */
#include <stdlib.h>

#include "tests/unit/report/rendering.h"

#define WORKER APP("<module>:30") FORK POOL_WORKER
#define LOCK_CALL STDLIB("multiprocessing/synchronize.py:SemLock.__enter__:95")

enum {
  WORKER_COUNT = 200,
  ODD_WORKER = 120,
  SCREEN_ROWS = 24,
};

static const struct report_options stacks = {.view = REPORT_VIEW_STACKS, .is_recording = true};

static void block(struct draft *draft, uint64_t thread, const char *frames) {
  draft_sample_in(draft, thread, add_context(draft, frames, ACTIVITY_BLOCKED, 0), 0, 1);
}

static void wait_for_lock(struct draft *draft, uint64_t thread, uint64_t holder_pid) {
  uint64_t target = DRAFT_ADD(draft, RECORD_WAIT_TARGET, .wait_target.kind = TARGET_LOCK);
  uint64_t holder[] = {holder_pid, 0, 0};
  DRAFT_ADD(draft, RECORD_WAIT, .wait = {.thread = thread, .target = target});
  DRAFT_ADD(draft, RECORD_BLOCKERS,
            .blockers = {.thread = thread, .is_complete = true, .values = {holder, 3}});
}

static struct draft begin_pool(const char *usual, const char *odd) {
  struct draft draft = draft_begin("host", SECOND);
  block(&draft, draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py"), APP("<module>:31"));
  for (size_t i = 0; i < WORKER_COUNT; i++) {
    uint64_t id = draft_process(&draft, 1, PROCESS_ORIGIN_FORK, "python|app.py");
    block(&draft, id, id == ODD_WORKER ? odd : usual);
  }
  return draft;
}

static const char *render_now(struct draft *draft, struct report_options options) {
  DRAFT_ADD(draft, RECORD_CHECKPOINT, .checkpoint.time_us = 5 * SECOND);
  const char *text = render(draft, options);
  free(draft->data);
  return text;
}

static void two_hundred_workers_fit_a_screen_and_the_odd_one_is_first(void **state) {
  (void)state;
  struct draft draft = begin_pool(WORKER APP("work:10") LOCK_CALL, WORKER APP("work:12"));
  const char *text = render_now(&draft, stacks);
  const char *odd = assert_line(text, "MainThread in*worker (process 120,");
  assert_true(odd < assert_line(text, "MainThread in main"));
  assert_true(odd < assert_line(text, "199 × MainThread"));
  assert_line(text, "waiting 5.00 s");
  assert_lacks(text, "app.py:30"); /* The workers only inherited that frame. */
  size_t rows = 0;
  for (; *text != '\0'; text++) {
    rows += *text == '\n';
  }
  assert_in_range(rows, 1, SCREEN_ROWS);
}

static void an_idle_worker_is_not_the_odd_one(void **state) {
  (void)state;
  struct draft draft = begin_pool(
      WORKER APP("work:10"), APP("<module>:30") FORK STDLIB("multiprocessing/pool.py:worker:114")
                                 STDLIB("multiprocessing/queues.py:SimpleQueue.get:364"));
  const char *text = render_now(&draft, stacks);
  assert_true(assert_line(text, "199 × MainThread") < assert_line(text, "(process 120,"));
}

static void equal_stacks_part_if_they_wait_for_different_holders(void **state) {
  (void)state;
  struct draft draft = begin_pool(WORKER APP("work:10"), WORKER APP("work:10"));
  for (uint64_t thread = 2; thread <= WORKER_COUNT + 1; thread++) {
    wait_for_lock(&draft, thread, thread == ODD_WORKER ? 77777 : 88888);
  }
  const char *text = render_now(&draft, stacks);
  assert_true(assert_line(text, "waiting 5.00 s for the lock that pid 77777") <
              assert_line(text, "199 × MainThread"));
}

static void a_stopped_process_comes_first(void **state) {
  (void)state;
  struct draft draft = begin_pool(WORKER APP("work:10"), WORKER APP("work:12"));
  DRAFT_ADD(&draft, RECORD_EVENT, .event = {EVENT_STOPPED, SECOND, .process = 7});
  const char *text = render_now(&draft, stacks);
  assert_true(assert_line(text, "(process 7,") < assert_line(text, "stopped by a signal"));
  assert_true(assert_line(text, "stopped by a signal") < assert_line(text, "(process 120,"));
}

static void libraries_show_where_they_were_entered_and_left(void **state) {
  (void)state;
  for (int shows_all = 0; shows_all <= 1; shows_all++) {
    struct draft draft = draft_begin("host", SECOND);
    block(&draft, draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py"),
          THREAD APP("fetch:3") APP("fetch:3") APP("fetch:3") APP("fetch:4")
              PACKAGE("web/api.py:get:1") PACKAGE("web/api.py:request:2")
                  PACKAGE("web/api.py:prepare:3") PACKAGE("web/api.py:send:4")
                      STDLIB("socket.py:readinto:5"));
    struct report_options options = stacks;
    options.shows_all_frames = shows_all != 0;
    const char *text = render_now(&draft, options);
    assert_true(assert_line(text, "app.py:4*fetch") < assert_line(text, "web/api.py:1*get"));
    assert_true(assert_line(text, "web/api.py:4*send") < assert_line(text, "socket.py:5*readinto"));
    assert_int_equal(strstr(text, "prepare") != NULL, shows_all);
    assert_int_equal(strstr(text, "Thread.run") != NULL, shows_all);
    assert_int_equal(strstr(text, "… 2 more frames") != NULL, !shows_all);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(two_hundred_workers_fit_a_screen_and_the_odd_one_is_first),
      cmocka_unit_test(an_idle_worker_is_not_the_odd_one),
      cmocka_unit_test(equal_stacks_part_if_they_wait_for_different_holders),
      cmocka_unit_test(a_stopped_process_comes_first),
      cmocka_unit_test(libraries_show_where_they_were_entered_and_left),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
