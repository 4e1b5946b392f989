#include "profiler/report/json_report.h"
#include "tests/unit/findings/plot.h"

/* Twelve seconds on one core of four, then one task of five seconds beside three of one. */
static void load(struct profile *profile) {
  struct plot plot = plot_begin(4);
  draft_source(&plot.draft, DRAFT_FOLDER "/app.py", 14, "    prepare(\033[2J)\n");
  plot_run(&plot, PLOT_MAIN, APP("<module>:14"), 12);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 5);
  for (unsigned i = 0; i < 4; i++) {
    plot_run(&plot, plot_worker(&plot, 12), TASK, i == 0 ? 5 : 1);
  }
  *profile = plot_read(&plot);
}

static void summary_leads_with_the_findings_largest_first(void **state) {
  (void)state;
  struct profile profile;
  load(&profile);
  const char *text = render_profile(&profile, (struct report_options){.columns = 160});
  text = assert_line(text, "What held it back");
  text = assert_line(text, " s  Serial phase  app.py:14  prepare(");
  text = assert_line(text, " s  Uneven tasks  app.py:21");
  text = assert_line(text, "only 1 of 4 workers");
  assert_line(text, "Hottest lines");
  assert_line(text, "More:*--view=tree");
  assert_lacks(render_profile(&profile, (struct report_options){.process = 1}), "held it back");
  assert_views_fit(&profile);
  profile_free(&profile);
}

static void advice_that_has_no_room_is_in_the_findings_view(void **state) {
  (void)state;
  struct profile profile;
  load(&profile);
  struct report_options options = {.columns = 50};
  const char *text = render_profile(&profile, options);
  assert_line(text, "Uneven tasks");
  assert_lacks(text, "only 1 of 4");
  assert_line(text, "More:*--view=findings");
  options.view = REPORT_VIEW_FINDINGS;
  assert_line(render_profile(&profile, options), "only 1 of 4");
  profile_free(&profile);
}

static void json_gives_each_finding_its_line_time_and_processes(void **state) {
  (void)state;
  struct profile profile;
  load(&profile);
  struct buffer json = {0};
  assert_true(json_report_write(&profile, &(struct report_options){0}, &json));
  const char *text =
      assert_line(json.data, "\"serial_phase\"*\"seconds\"*/app.py\", \"line\": 14, "
                             "\"since_s\": 0,*\"until_s\": 12,*\"process_ids\": [1,2,3,4,5]}");
  assert_line(text, "\"imbalance\"*only 1 of 4*\"line\": 21, "
                    "\"since_s\": 13,*\"until_s\": 17,*\"process_ids\": [2,3,4,5]}");
  buffer_free(&json);
  profile_free(&profile);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(summary_leads_with_the_findings_largest_first),
      cmocka_unit_test(advice_that_has_no_room_is_in_the_findings_view),
      cmocka_unit_test(json_gives_each_finding_its_line_time_and_processes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
