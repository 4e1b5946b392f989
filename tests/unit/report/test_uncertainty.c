/* How reports show time that is guessed, of no known kind, or lost to a stop. */
#include <stdlib.h>

#include "profiler/report/export/exports.h"
#include "profiler/report/json_report.h"
#include "tests/unit/report/rendering.h"

#define SUMMARY ((struct report_options){0})
#define LINES_VIEW ((struct report_options){.view = REPORT_VIEW_LINES})

static struct draft begin(void) {
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  draft_source(&draft, DRAFT_FOLDER "/app.py", 1, "def work():\n  n += 1\n  sleep(1)\n");
  return draft;
}

static void add(struct draft *draft, const char *frames, struct record_context context,
                uint64_t cpu_s, uint64_t wall_s) {
  context.stack = draft_stack(draft, 0, frames);
  draft_sample_in(draft, 1, draft_context(draft, context), cpu_s * SECOND, wall_s * SECOND);
}

static struct record_context seen(enum activity activity) {
  return (struct record_context){.activity = activity};
}

static struct record_context guessed(enum activity activity) {
  return (struct record_context){.activity = activity, .is_estimate = 1};
}

/* Valid until the next call. */
static const char *render_with(report_writer *write, const struct draft *draft) {
  static struct buffer text;
  struct profile profile = {.keeps_samples = true};
  buffer_free(&text);
  assert_int_equal(draft_read_first(draft, draft->size, SIZE_MAX, &profile).error, PROFILE_OK);
  assert_true(write(&profile, &SUMMARY, &text));
  profile_free(&profile);
  return text.data;
}

static void guesses_are_counted_in_all_and_by_line(void **state) {
  (void)state;
  struct draft draft = begin();
  add(&draft, APP("work:2"), seen(ACTIVITY_PYTHON), 3, 3);
  add(&draft, APP("work:2"), guessed(ACTIVITY_PYTHON), 1, 1);
  add(&draft, APP("work:3"), guessed(ACTIVITY_BLOCKED), 0, 6);
  draft_end(&draft, 10 * SECOND);
  const char *json = render_with(json_report_write, &draft);
  assert_line(json, "\"version\"*\"guessed_cpu_s\": 1, \"guessed_wall_s\": 7");
  assert_line(json, "\"name\": \"work\"*\"guessed_cpu_s\": 1, \"guessed_wall_s\": 7");
  assert_line(json, "\"line\": 2*\"python_s\": 4*\"guessed_wall_s\": 1");
  assert_line(json, "\"line\": 3*\"guessed_cpu_s\": 0, \"guessed_wall_s\": 6");
  assert_line(render(&draft, SUMMARY),
              "Stacks are guesses for 25% of the CPU time and 70% of the wall time.");
  assert_line(render(&draft, LINES_VIEW), "25% of its CPU time is a guess");
  free(draft.data);
}

static void a_slight_guess_is_left_to_the_json_report(void **state) {
  (void)state;
  struct draft draft = begin();
  add(&draft, APP("work:2"), seen(ACTIVITY_PYTHON), 96, 96);
  add(&draft, APP("work:2"), guessed(ACTIVITY_PYTHON), 4, 4);
  draft_end(&draft, 100 * SECOND);
  assert_lacks(render(&draft, SUMMARY), "guess");
  assert_lacks(render(&draft, LINES_VIEW), "guess");
  assert_line(render_with(json_report_write, &draft), "\"version\"*\"guessed_cpu_s\": 4");
  free(draft.data);
}

static void cpu_time_without_a_sample_is_of_unknown_kind(void **state) {
  (void)state;
  struct draft draft = begin();
  add(&draft, APP("work:2"), seen(ACTIVITY_PYTHON), 1, 1);
  DRAFT_ADD(&draft, RECORD_USAGE, .usage = {.process = 1, .cpu_us = 4 * SECOND});
  draft_end(&draft, 4 * SECOND);
  assert_line(render_with(json_report_write, &draft),
              "[not sampled]*\"native_s\": 0*\"unknown_s\": 3");
  const char *text = render(&draft, SUMMARY);
  assert_line(text, "Hottest lines, CPU time: 75% unknown, 25% Python");
  assert_lacks(text, "native");
  free(draft.data);
}

static void stopped_time_is_blocked_time_under_a_name_of_its_own(void **state) {
  (void)state;
  struct draft draft = begin();
  add(&draft, APP("work:2"), seen(ACTIVITY_PYTHON), 1, 1);
  add(&draft, APP("work:2"), seen(ACTIVITY_STOPPED), 0, 19);
  draft_end(&draft, 20 * SECOND);
  assert_line(render_with(json_report_write, &draft), "\"line\": 2*\"core_wait_s\": 0, "
                                                      "\"blocked_s\": 19, \"stopped_s\": 19");
  assert_line(render(&draft, LINES_VIEW), "waited 19.00 s stopped");
  assert_lacks(render(&draft, LINES_VIEW), "blocked");
  const char *text = render(&draft, SUMMARY);
  assert_line(text, "19.00 s*stopped*app.py:2");
  assert_lacks(text, "blocked");
  assert_lacks(text, "free core");
  free(draft.data);
}

static void a_running_sample_without_cpu_time_is_a_wait_for_a_core(void **state) {
  (void)state;
  struct draft draft = begin();
  add(&draft, APP("work:2"), seen(ACTIVITY_PYTHON), 1, 1);
  add(&draft, APP("work:3"), seen(ACTIVITY_BLOCKED), 0, 5);
  add(&draft, APP("work:3"), seen(ACTIVITY_SYSTEM), 0, 2);
  draft_end(&draft, 8 * SECOND);
  const char *json = render_with(json_report_write, &draft);
  assert_line(json, "\"line\": 3*\"core_wait_s\": 2, \"blocked_s\": 5");
  assert_lacks(json, "stopped_s");
  assert_line(render(&draft, LINES_VIEW), "waited 5.00 s blocked, 2.00 s for a core");
  free(draft.data);
}

static void a_trace_has_the_same_parts(void **state) {
  (void)state;
  struct draft draft = begin();
  add(&draft, APP("work:2"), seen(ACTIVITY_UNKNOWN), 1, 1);
  add(&draft, APP("work:2"), guessed(ACTIVITY_PYTHON), 2, 2);
  add(&draft, APP("work:2"), guessed(ACTIVITY_BLOCKED), 0, 3);
  add(&draft, APP("work:2"), seen(ACTIVITY_STOPPED), 0, 4);
  draft_end(&draft, 10 * SECOND);
  assert_line(render_with(chrome_write, &draft),
              "\"python_us\":2000000,\"unknown_us\":1000000,\"blocked_us\":7000000,"
              "\"stopped_us\":4000000,\"guessed_cpu_us\":2000000,\"guessed_wall_us\":5000000}");
  free(draft.data);
}

static void add_loss(struct draft *draft, uint64_t cause, uint64_t process) {
  DRAFT_ADD(draft, RECORD_EVENT, .event = {.kind = EVENT_LOSS, .process = process, .value = cause});
}

static void each_cause_of_a_loss_is_named_once(void **state) {
  (void)state;
  struct draft draft = begin();
  add(&draft, APP("work:2"), seen(ACTIVITY_PYTHON), 1, 1);
  uint64_t child = draft_process(&draft, 1, PROCESS_ORIGIN_FORK, "python|app.py");
  add_loss(&draft, LOSS_PIPE_FULL, 1);
  add_loss(&draft, LOSS_PIPE_FULL, child);
  add_loss(&draft, LOSS_PIPE_FULL, child);
  add_loss(&draft, LOSS_OUT_OF_MEMORY, 0);
  draft_end(&draft, SECOND);
  const char *json = render_with(json_report_write, &draft);
  assert_line(json, "\"complete\": false");
  assert_line(json, "\"out_of_memory\"*\"process_ids\": []");
  assert_line(json, "\"pipe_full\"*\"process_ids\": [1, 2]");
  const char *summary = render(&draft, (struct report_options){.columns = 120});
  assert_line(summary, "The profile is incomplete: the aggregator ran out of memory.");
  assert_line(summary, "The profile is incomplete: samples were dropped*(2 processes).");
  free(draft.data);
}

static void a_cause_from_a_later_release_is_a_loss_too(void **state) {
  (void)state;
  struct draft draft = begin();
  add_loss(&draft, UINT64_MAX, 0);
  draft_end(&draft, SECOND);
  const char *json = render_with(json_report_write, &draft);
  assert_line(json, "\"complete\": false");
  assert_line(json, "\"cause\": \"unknown\"");
  free(draft.data);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(guesses_are_counted_in_all_and_by_line),
      cmocka_unit_test(a_slight_guess_is_left_to_the_json_report),
      cmocka_unit_test(cpu_time_without_a_sample_is_of_unknown_kind),
      cmocka_unit_test(stopped_time_is_blocked_time_under_a_name_of_its_own),
      cmocka_unit_test(a_running_sample_without_cpu_time_is_a_wait_for_a_core),
      cmocka_unit_test(a_trace_has_the_same_parts),
      cmocka_unit_test(each_cause_of_a_loss_is_named_once),
      cmocka_unit_test(a_cause_from_a_later_release_is_a_loss_too),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
