#include <math.h>

#include "profiler/report/diff/diff.h"
#include "profiler/report/diff/growth.h"
#include "tests/unit/report/rendering.h"

/* A profile of one process, in which each stack has its seconds of CPU time. */
struct work {
  const char *frames;
  unsigned seconds;
};

#define WORK(...) ((const struct work[]){__VA_ARGS__, {NULL, 0}})

static struct draft draft_of(const struct work *work) {
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  for (; work->frames != NULL; work++) {
    add_time(&draft, 1, work->frames, work->seconds * SECOND, work->seconds * SECOND);
  }
  return draft;
}

static struct profile finish(struct draft draft, uint64_t elapsed_us) {
  struct profile profile = {0};
  draft_end(&draft, elapsed_us);
  assert_int_equal(draft_finish(&draft, &profile), PROFILE_OK);
  return profile;
}

/* Valid until the next call. */
static const char *compare(report_writer *write, struct draft base_draft, struct draft draft,
                           struct report_options options) {
  static struct buffer text;
  struct profile base = finish(base_draft, 20 * SECOND);
  struct profile current = finish(draft, 30 * SECOND);
  options.base = &base;
  buffer_free(&text);
  assert_true(write(&current, &options, &text));
  profile_free(&base);
  profile_free(&current);
  return text.data;
}

static const char *compare_functions(const struct work *base, const struct work *current) {
  return compare(diff_text_write, draft_of(base), draft_of(current),
                 (struct report_options){.view = REPORT_VIEW_TREE, .columns = 120});
}

static void growth_comes_first_and_what_is_equal_is_left_out(void **state) {
  (void)state;
  const char *text = compare_functions(
      WORK({APP("slower:1"), 2}, {APP("faster:2"), 6}, {APP("same:3"), 1}, {APP("old:4"), 1}),
      WORK({APP("slower:1"), 5}, {APP("faster:2"), 3}, {APP("same:3"), 1}, {APP("fresh:4"), 2}));
  assert_line(text, "+1.00 s*+10%*10.00 s*11.00 s*CPU time");
  assert_line(text, "+10.00 s*+50%*20.00 s*30.00 s*wall time");
  const char *slower = assert_line(text, "+3.00 s*+150%*2.00 s*5.00 s*slower");
  const char *fresh = assert_line(text, "+2.00 s*new*fresh");
  const char *old = assert_line(text, "-1.00 s*gone*old");
  const char *faster = assert_line(text, "-3.00 s*-50%*6.00 s*3.00 s*faster");
  assert_true(slower < fresh && fresh < old && old < faster);
  assert_lacks(text, "same");
}

static void function_is_found_after_its_line_file_or_folder_has_moved(void **state) {
  (void)state;
  const char *text = compare_functions(
      WORK({"/ci/1/app.py:by_line:3", 1}, {"/ci/1/old/a.py:by_folder:3", 1},
           {"/ci/1/b.py:by_file:3", 1}, {"/one/python3.11/site-packages/lib/x.py:solve:9", 1}),
      WORK({"/ci/2/app.py:by_line:40", 1}, {"\\ci\\new\\a.py:by_folder:7", 1},
           {"/ci/2/c.py:by_file:5", 1}, {"/two/python3.12/site-packages/lib/x.py:solve:90", 1}));
  assert_line(text, "Nothing changed");
}

static void namesakes_are_told_apart_by_their_files(void **state) {
  (void)state;
  const char *text =
      compare_functions(WORK({"/v1/a/cli/run.py:main:3", 1}, {"/v1/b/cli/run.py:main:3", 4}),
                        WORK({"/v2/b/cli/run.py:main:9", 4}, {"/v2/a/cli/run.py:main:9", 2}));
  assert_line(text, "+1.00 s*+100%*1.00 s*2.00 s*main");
  assert_lacks(assert_line(text, "Functions"), "4.00 s");
}

static void function_of_one_library_is_not_that_of_another(void **state) {
  (void)state;
  const char *text = compare_functions(WORK({PACKAGE("json5/api.py:loads:3"), 2}),
                                       WORK({PACKAGE("yaml/api.py:loads:3"), 1}));
  assert_line(text, "gone*loads*json5/api.py");
  assert_line(text, "new*loads*yaml/api.py");
}

static void line_is_found_by_its_text(void **state) {
  (void)state;
  struct draft base = draft_of(WORK({APP("work:2"), 1}, {APP("work:3"), 4}));
  draft_source(&base, DRAFT_FOLDER "/app.py", 1, "def work():\n  parse()\n  score()\n");
  struct draft current = draft_of(WORK({APP("work:3"), 4}, {APP("work:4"), 3}));
  draft_source(&current, DRAFT_FOLDER "/app.py", 1,
               "def work():\n  if ready:\n    score()\n    parse()\n");
  const char *text =
      compare(diff_text_write, base, current, (struct report_options){.view = REPORT_VIEW_LINES});
  assert_line(text, "+2.00 s*+200%*parse()*app.py:4");
  assert_lacks(text, "score()");
}

static void json_has_both_sides_of_every_function(void **state) {
  (void)state;
  const char *text = compare(
      diff_json_write, draft_of(WORK({"/v1/a.py:kept:1", 2}, {"/v1/a.py:old:5", 2})),
      draft_of(WORK({"/v2/a.py:kept:1", 4}, {"/v2/a.py:fresh:5", 1})), (struct report_options){0});
  assert_line(text, "\"base\": 4*\"current\": 5*\"growth_percent\": 25.000");
  assert_line(text, "kept*\"base\": {*/v1/a.py*\"self\": 2*\"current\": {*/v2/a.py*\"self\": 4");
  assert_line(text, "fresh*\"base\": null*\"self\": 1");
  assert_line(text, "old*\"self\": 2*\"current\": null");
}

static void idle_threads_do_not_grow_the_wall_time(void **state) {
  (void)state;
  struct draft draft = draft_of(WORK({APP("work:1"), 2}));
  uint64_t worker = draft_process(&draft, 1, PROCESS_ORIGIN_SPAWN, "python|idle.py");
  add_time(&draft, worker, APP("wait:1"), 0, 2 * SECOND);
  struct profile base = finish(draft_of(WORK({APP("work:1"), 2})), 2 * SECOND);
  struct profile current = finish(draft, 2 * SECOND);
  struct report_options options = {.metric = REPORT_METRIC_WALL, .base = &base};
  assert_true(growth_percent(growth_of_total(&current, &options)) == 0);
  profile_free(&base);
  profile_free(&current);
}

static void growth_from_nothing_is_over_any_limit(void **state) {
  (void)state;
  assert_true(growth_percent((struct growth){0, 1}) == HUGE_VAL);
  assert_true(growth_percent((struct growth){0, 0}) == 0);
  assert_true(growth_percent((struct growth){1000, 1100}) == 10);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(growth_comes_first_and_what_is_equal_is_left_out),
      cmocka_unit_test(function_is_found_after_its_line_file_or_folder_has_moved),
      cmocka_unit_test(namesakes_are_told_apart_by_their_files),
      cmocka_unit_test(function_of_one_library_is_not_that_of_another),
      cmocka_unit_test(line_is_found_by_its_text),
      cmocka_unit_test(json_has_both_sides_of_every_function),
      cmocka_unit_test(idle_threads_do_not_grow_the_wall_time),
      cmocka_unit_test(growth_from_nothing_is_over_any_limit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
