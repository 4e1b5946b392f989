#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/report/rendering.h"

#define TRACKER "python|-c|from multiprocessing.resource_tracker import main;main(4)"
#define WIDE_PATH DRAFT_FOLDER "/計算/計算計算計算計算計算計算計算計算計算計算計算\033[31m.py"

enum {
  CROWD_SIZE = 12
};

/* More of everything than one screen holds, and every warning. */
static struct draft crowded_draft(void) {
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  draft_process(&draft, 1, PROCESS_ORIGIN_SPAWN, TRACKER);
  uint64_t stack = 0;
  for (unsigned i = 1; i <= CROWD_SIZE; i++) {
    char text[256];
    snprintf(text, sizeof(text), "python|job%u.py", i);
    uint64_t id = draft_process(&draft, 1, PROCESS_ORIGIN_SPAWN, text);
    draft_source(&draft, WIDE_PATH, i,
                 "\t値 = 計算計算計算計算計算計算計算計算計算計算(\033[2J)\n");
    snprintf(text, sizeof(text), WIDE_PATH ":計算計算計算計算計算計算%u:%u", i, i);
    stack = draft_stack(&draft, stack, text);
    draft_sample(&draft, id, stack, SECOND, SECOND);
    snprintf(text, sizeof(text), APP("wait:%u") PACKAGE("queue.py:get:1"), i);
    add_time(&draft, id, text, 0, 5 * SECOND);
  }
  DRAFT_ADD(&draft, RECORD_USAGE, .usage = {.process = 1, .cpu_us = 4 * SECOND, .lost_samples = 7});
  DRAFT_ADD(&draft, RECORD_PROCESS_END, .process_end = {1, 6 * SECOND, PROCESS_ENDING_EXIT});
  return draft;
}

static void every_view_fits_every_width_and_the_summary_one_screen(void **state) {
  (void)state;
  struct draft draft = crowded_draft();
  struct profile profile = {0};
  assert_int_equal(draft_finish(&draft, &profile), PROFILE_OK);
  assert_views_fit(&profile);
  profile_free(&profile);
}

static void summary_warns_of_what_it_cannot_show(void **state) {
  (void)state;
  struct draft draft = crowded_draft();
  const char *text = render(&draft, (struct report_options){.is_recording = true});
  assert_line(text, "12 processes are still running");
  assert_line(text, "25% of the CPU time was not sampled. 7 samples were lost.");
  assert_line(render(&draft, (struct report_options){0}), "12 processes were still running");
  free(draft.data);
}

static void summary_groups_workers_and_sets_helpers_aside(void **state) {
  (void)state;
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  uint64_t helper = draft_process(&draft, 1, PROCESS_ORIGIN_SPAWN, TRACKER);
  add_time(&draft, helper, STDLIB("multiprocessing/resource_tracker.py:track:3"), SECOND, SECOND);
  for (unsigned i = 0; i < 3; i++) {
    uint64_t worker = draft_process(&draft, 1, PROCESS_ORIGIN_FORK, "python|app.py");
    add_time(&draft, worker, FORK POOL_WORKER APP("work:2"), SECOND, SECOND);
  }
  draft_end(&draft, 2 * SECOND);
  const char *text = render(&draft, (struct report_options){0});
  assert_line(text, "2.00 s wall, 4.00 s CPU, 2.0 cores busy");
  assert_line(text, "3.00 s*75%*3 × multiprocessing pool worker");
  assert_line(text, "1.00 s*25%*helpers: resource tracker");
  assert_lacks(text, "resource_tracker.py");
  assert_lacks(text, "still running");
  assert_line(render(&draft, (struct report_options){.process = (uint32_t)helper}), "100%*track");
  free(draft.data);
}

static void summary_keeps_quiet_about_a_few_lost_samples(void **state) {
  (void)state;
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  add_time(&draft, 1, APP("work:2"), 9 * SECOND, 9 * SECOND);
  DRAFT_ADD(&draft, RECORD_USAGE, .usage = {.process = 1, .cpu_samples = 900, .lost_samples = 8});
  draft_end(&draft, 9 * SECOND);
  assert_lacks(render(&draft, (struct report_options){0}), "lost");
  assert_line(render(&draft, (struct report_options){.view = REPORT_VIEW_PROCESSES}), "were lost");
  free(draft.data);
}

static void summary_says_why_a_hotter_row_comes_later(void **state) {
  (void)state;
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  draft_source(&draft, DRAFT_FOLDER "/app.py", 1, "import numpy\n");
  add_time(&draft, 1, APP("<module>:1") IMPORTER PACKAGE("numpy/__init__.py:<module>:1"), SECOND,
           SECOND);
  add_time(&draft, 1, PACKAGE("numpy/linalg.py:solve:1"), 3 * SECOND, 3 * SECOND);
  draft_end(&draft, 4 * SECOND);
  const char *text = render(&draft, (struct report_options){0});
  const char *divider = assert_line(text, "not your code:");
  assert_true(assert_line(text, "1.00 s*<module>*in import numpy") < divider);
  assert_true(assert_line(text, "3.00 s*solve") > divider);
  assert_lacks(assert_line(text, "app.py:1*import numpy"), "in import");
  free(draft.data);
}

static void tree_gives_direct_recursion_one_row(void **state) {
  (void)state;
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  uint64_t stack = 0;
  for (unsigned depth = 1; depth < RECORD_MAX_STACK_DEPTH; depth++) {
    stack = draft_stack(&draft, stack, APP("descend:2"));
  }
  draft_sample(&draft, 1, stack, SECOND, SECOND);
  draft_sample(&draft, 1, draft_stack(&draft, stack, APP("leaf:5")), 3 * SECOND, 3 * SECOND);
  draft_end(&draft, 4 * SECOND);
  const char *text = render(&draft, (struct report_options){.view = REPORT_VIEW_TREE});
  assert_line(text, "4.00 s  100%  1.00 s  └ descend  app.py:1");
  assert_line(text, "3.00 s   75%  3.00 s    └ leaf");
  free(draft.data);
}

static void code_that_a_library_generates_is_not_the_users(void **state) {
  (void)state;
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  add_time(&draft, 1,
           APP("work:2") "<argmap compilation 3>:wrapped_3:4;" PACKAGE(
               "graphs/backends.py:_Dispatcher._call:9") PACKAGE("graphs/flow.py:maximum_flow:7")
               PACKAGE("graphs/flow.py:_push:20"),
           SECOND, SECOND);
  add_time(&draft, 1, "<stdin>:typed:1;", SECOND, SECOND);
  draft_end(&draft, 2 * SECOND);
  const char *text = render(&draft, (struct report_options){0});
  assert_line(text, "1.00 s*work*in graphs.flow.maximum_flow");
  assert_line(text, "1.00 s*typed*<stdin>:1");
  assert_lacks(render(&draft, (struct report_options){.view = REPORT_VIEW_TREE}), "wrapped_3");
  free(draft.data);
}

static void a_fork_that_only_execs_has_no_row(void **state) {
  (void)state;
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  uint64_t fork = draft_process(&draft, 1, PROCESS_ORIGIN_FORK, "python|app.py");
  draft_process(&draft, fork, PROCESS_ORIGIN_EXEC, "python|job.py");
  draft_end(&draft, SECOND);
  struct report_options options = {.view = REPORT_VIEW_PROCESSES};
  assert_lacks(render(&draft, options), "\n  2 ");
  assert_line(render(&draft, options), "  3 *s    job.py  ");
  options.shows_all_frames = true;
  assert_line(render(&draft, options), "  3 *s      job.py (by exec)");
  free(draft.data);
}

static void every_view_shows_a_profile_that_is_cut_anywhere(void **state) {
  (void)state;
  struct draft draft = crowded_draft();
  for (draft.size = 600; draft.size-- > 0;) {
    for (unsigned view = 0; view < REPORT_VIEW_COUNT; view++) {
      assert_line(render(&draft, (struct report_options){.view = view}), "profpython: *wall");
    }
  }
  free(draft.data);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_view_fits_every_width_and_the_summary_one_screen),
      cmocka_unit_test(summary_warns_of_what_it_cannot_show),
      cmocka_unit_test(summary_groups_workers_and_sets_helpers_aside),
      cmocka_unit_test(summary_keeps_quiet_about_a_few_lost_samples),
      cmocka_unit_test(summary_says_why_a_hotter_row_comes_later),
      cmocka_unit_test(tree_gives_direct_recursion_one_row),
      cmocka_unit_test(code_that_a_library_generates_is_not_the_users),
      cmocka_unit_test(a_fork_that_only_execs_has_no_row),
      cmocka_unit_test(every_view_shows_a_profile_that_is_cut_anywhere),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
