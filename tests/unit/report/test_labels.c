#include <stdlib.h>

#include "tests/unit/report/rendering.h"

#define LONG_ID "tests/of/a/package/test_graphs.py::TestFlow::test_large[a/b::c]"
#define TEST(frame) DRAFT_FOLDER "/test_app.py:" frame ";"

static void add(struct draft *draft, uint64_t label, const char *frames, uint64_t cpu_s,
                uint64_t wall_s) {
  enum activity activity = cpu_s > 0 ? ACTIVITY_PYTHON : ACTIVITY_BLOCKED;
  draft_sample_in(draft, 1, add_context(draft, frames, activity, label), cpu_s * SECOND,
                  wall_s * SECOND);
}

static struct draft suite_draft(void) {
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|-m|pytest");
  uint64_t label = add_label(&draft, 0, "test_app.py::test_sleeps");
  add(&draft, label, TEST("test_sleeps:2"), 1, 1);
  add(&draft, label, TEST("test_sleeps:3"), 0, 8);
  label = add_label(&draft, 0, "test_app.py::test_hot");
  add(&draft, add_label(&draft, label, "inner\033[2J"), TEST("test_hot:6") APP("spin:20"), 5, 5);
  label = add_label(&draft, 0, LONG_ID);
  add(&draft, label, TEST("test_large:9") APP("a:30"), 1, 1);
  add(&draft, label, TEST("test_large:9") APP("b:31"), 1, 1);
  add(&draft, label, TEST("test_large:9") APP("c:32"), 1, 1);
  add(&draft, label, TEST("test_large:10"), 1, 1);
  label = add_label(&draft, 0, "test_app.py::test_hot (setup)");
  add(&draft, add_label(&draft, label, "fixture database"), TEST("database:12"), 2, 2);
  draft_end(&draft, 20 * SECOND);
  return draft;
}

static void summary_lists_the_slowest_tests_with_the_line_that_explains_each(void **state) {
  (void)state;
  struct draft draft = suite_draft();
  const char *text = render(&draft, (struct report_options){0});
  const char *waiting = assert_line(text, "9.00 s  1.00 s  test_app.py::test_sleeps*test_app.py:3");
  const char *hot = assert_line(text, "5.00 s  5.00 s  test_app.py::test_hot* app.py:20");
  const char *spread = assert_line(text, "4.00 s  TestFlow::test_large[a/b::c]*test_app.py:9");
  assert_true(waiting < hot && hot < spread);
  assert_lacks(text, "fixture");
  free(draft.data);
}

static void labels_view_keeps_tests_fixtures_and_labels_apart(void **state) {
  (void)state;
  struct draft draft = suite_draft();
  const char *text =
      render(&draft, (struct report_options){.view = REPORT_VIEW_LABELS, .columns = 200});
  const char *tests = assert_line(text, "Slowest tests");
  const char *fixtures = assert_line(text, "Fixtures and collection");
  assert_true(assert_line(text, "5.00 s*inner*app.py:20") < tests);
  assert_true(assert_line(text, LONG_ID) > tests);
  assert_true(assert_line(text, "2.00 s*test_hot (setup)") < fixtures);
  assert_true(assert_line(text, "2.00 s*fixture database*test_app.py:12") > fixtures);
  free(draft.data);
}

static void a_shortened_name_selects_its_test(void **state) {
  (void)state;
  struct draft draft = suite_draft();
  struct profile profile = {.selection.label = "TestFlow::test_large[a/b::c]"};
  assert_int_equal(draft_finish(&draft, &profile), PROFILE_OK);
  const char *text = render_profile(&profile, (struct report_options){0});
  assert_line(text, "4.00 s CPU under the label TestFlow::test_large");
  assert_line(text, "--label=TestFlow::test_large\\[a/b::c\\]");
  assert_lacks(text, "test_hot");
  profile_free(&profile);
}

static void the_decorator_of_a_label_has_no_row(void **state) {
  (void)state;
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  add(&draft, add_label(&draft, 0, "load"),
      APP("main:1") PACKAGE("profpython/_decorator.py:wrap.<locals>.plain:2") APP("load:3"), 1, 1);
  draft_end(&draft, SECOND);
  const char *text = render(&draft, (struct report_options){.view = REPORT_VIEW_TREE});
  assert_line(text, "1.00 s    └ load");
  assert_lacks(text, "plain");
  free(draft.data);
}

static void a_test_that_runs_a_compiler_is_explained_by_its_wait(void **state) {
  (void)state;
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|-m|pytest");
  uint64_t label = add_label(&draft, 0, "test_app.py::test_build");
  add(&draft, label, TEST("test_build:2"), 1, 1);
  add(&draft, label, TEST("test_build:3"), 0, 8);
  uint64_t child = draft_process(&draft, 1, PROCESS_ORIGIN_SPAWN, "cc");
  DRAFT_ADD(&draft, RECORD_REVISION,
            .revision = {child, PROCESS_ORIGIN_SPAWN, {"cc", 3}, PROCESS_KIND_UNPROFILED});
  draft_start_site(&draft, child,
                   add_context(&draft, TEST("test_build:3"), ACTIVITY_UNKNOWN, label));
  DRAFT_ADD(&draft, RECORD_USAGE, .usage = {.process = child, .cpu_us = 8 * SECOND});
  draft_end(&draft, 9 * SECOND);
  assert_line(render(&draft, (struct report_options){0}),
              "9.00 s  9.00 s*test_build*test_app.py:3");
  free(draft.data);
}

static void views_of_a_suite_fit(void **state) {
  (void)state;
  struct draft draft = suite_draft();
  struct profile profile = {0};
  assert_int_equal(draft_finish(&draft, &profile), PROFILE_OK);
  assert_views_fit(&profile);
  profile_free(&profile);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(summary_lists_the_slowest_tests_with_the_line_that_explains_each),
      cmocka_unit_test(labels_view_keeps_tests_fixtures_and_labels_apart),
      cmocka_unit_test(a_shortened_name_selects_its_test),
      cmocka_unit_test(the_decorator_of_a_label_has_no_row),
      cmocka_unit_test(a_test_that_runs_a_compiler_is_explained_by_its_wait),
      cmocka_unit_test(views_of_a_suite_fit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
