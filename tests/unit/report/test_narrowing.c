/* --focus and --thread, and the time of built-in functions. */
#include "profiler/model/narrowing.h"
#include "profiler/model/totals.h"
#include "tests/unit/report/rendering.h"

#define SVC PACKAGE("sklearn/svm/_base.py:SVC.fit:40")

/* The second thread is named only after its samples, and has the system's id 1. */
static struct profile load(struct profile_selection selection) {
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  uint64_t second = DRAFT_ADD(&draft, RECORD_THREAD, .thread = {1, 1, 0});
  uint64_t third = DRAFT_ADD(&draft, RECORD_THREAD, .thread = {1, 777, 0});
  add_time(&draft, 1, APP("<module>:9") APP("train:2") APP("train:3") SVC, SECOND, SECOND);
  add_time(&draft, 1, APP("<module>:10") APP("fit:5"), 2 * SECOND, 2 * SECOND);
  add_time(&draft, second, THREAD APP("loop:7") APP("train:4"), 4 * SECOND, 4 * SECOND);
  draft_sample_in(&draft, third, add_context(&draft, THREAD APP("spell:8"), ACTIVITY_BUILTIN, 0),
                  8 * SECOND, 9 * SECOND);
  DRAFT_ADD(&draft, RECORD_THREAD_NAME, .thread_name = {second, record_text("loader")});
  draft_end(&draft, 9 * SECOND);
  struct profile profile = {.selection = selection, .keeps_samples = true};
  assert_int_equal(draft_finish(&draft, &profile), PROFILE_OK);
  assert_true(narrowing_apply(&profile));
  return profile;
}

static uint64_t cpu_s(struct profile_selection selection) {
  struct profile profile = load(selection);
  uint64_t cpu_us = totals_overall(&profile, PROFILE_ALL_PROCESSES).time.cpu_us;
  assert_int_equal(totals_of_measure(&profile, PROFILE_ALL_PROCESSES, MEASURE_CPU), cpu_us);
  profile_free(&profile);
  return cpu_us / SECOND;
}

static void focus_goes_by_any_name_that_a_report_shows(void **state) {
  (void)state;
  static const struct {
    const char *focus;
    uint64_t cpu_s;
  } cases[] = {{"train", 5},      {"fit", 3},        {"SVC.fit", 1},         {"sklearn.svm.fit", 1},
               {"app.py:fit", 2}, {"_base.py:1", 1}, {"svm.sklearn.fit", 0}, {"rain", 0}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    assert_int_equal(cpu_s((struct profile_selection){.focus = cases[i].focus}), cases[i].cpu_s);
  }
}

static void tree_starts_at_the_focus_whoever_called_it(void **state) {
  (void)state;
  struct profile profile = load((struct profile_selection){.focus = "train"});
  const char *text = render_profile(&profile, (struct report_options){.view = REPORT_VIEW_TREE});
  assert_line(text, "5.00 s CPU in train");
  assert_line(text, "5.00 s*100%*4.00 s  └ train");
  assert_lacks(text, "<module>");
  assert_views_fit(&profile);
  profile_free(&profile);
}

static void thread_goes_by_its_name_or_either_id(void **state) {
  (void)state;
  static const struct {
    const char *thread;
    uint64_t cpu_s;
  } cases[] = {{"loader", 4}, {"MainThread", 3}, {"1", 3}, {"2", 4}, {"777", 8}, {"load", 0}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    assert_int_equal(cpu_s((struct profile_selection){.thread = cases[i].thread}), cases[i].cpu_s);
  }
  assert_int_equal(cpu_s((struct profile_selection){.thread = "1", .focus = "train"}), 1);
}

static void threads_view_lists_ids_names_and_work(void **state) {
  (void)state;
  struct profile profile = load((struct profile_selection){0});
  const char *text = render_profile(&profile, (struct report_options){.view = REPORT_VIEW_THREADS});
  assert_true(assert_line(text, "3*777*8.00 s*9.00 s*spell") <
              assert_line(text, "2*4.00 s*loader*train"));
  profile_free(&profile);
}

static void built_in_time_is_part_of_native_time_and_shown_apart(void **state) {
  (void)state;
  struct profile profile = load((struct profile_selection){0});
  assert_int_equal(totals_of_measure(&profile, 1, MEASURE_BUILTIN), 8 * SECOND);
  assert_int_equal(totals_of_measure(&profile, 1, MEASURE_NATIVE), 8 * SECOND);
  assert_int_equal(totals_of_measure(&profile, 1, MEASURE_CORE_WAIT), SECOND);
  const char *text = render_profile(&profile, (struct report_options){0});
  assert_line(text, "8.00 s*built-in*app.py:8");
  assert_lacks(text, "native");
  profile_free(&profile);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(focus_goes_by_any_name_that_a_report_shows),
      cmocka_unit_test(tree_starts_at_the_focus_whoever_called_it),
      cmocka_unit_test(thread_goes_by_its_name_or_either_id),
      cmocka_unit_test(threads_view_lists_ids_names_and_work),
      cmocka_unit_test(built_in_time_is_part_of_native_time_and_shown_apart),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
