#include <stdlib.h>

#include "tests/unit/report/rendering.h"

#define SOURCE "def work():\n  n += 1\n  c = a @ b\n  await pause()\n"
#define LINES_VIEW ((struct report_options){.view = REPORT_VIEW_LINES})

static struct draft begin(void) {
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  draft_source(&draft, DRAFT_FOLDER "/app.py", 1, SOURCE);
  return draft;
}

static void add(struct draft *draft, const char *frames, enum activity activity, uint64_t cpu_s,
                uint64_t wall_s) {
  draft_sample_in(draft, 1, add_context(draft, frames, activity, 0), cpu_s * SECOND,
                  wall_s * SECOND);
}

static void each_line_says_what_its_cpu_time_was(void **state) {
  (void)state;
  struct draft draft = begin();
  add(&draft, APP("work:2"), ACTIVITY_PYTHON, 3, 3);
  add(&draft, APP("work:2"), ACTIVITY_GC, 1, 1);
  add(&draft, APP("work:3"), ACTIVITY_NATIVE, 6, 6);
  draft_end(&draft, 10 * SECOND);
  const char *text = render(&draft, (struct report_options){0});
  assert_line(text, "Hottest lines, CPU time: 60% native, 30% Python, 10% GC");
  assert_line(text, "6.00 s   60%      native  app.py:3  c = a @ b");
  assert_line(text, "4.00 s   40%  75% Python  app.py:2  n += 1");
  text = render(&draft, LINES_VIEW);
  assert_line(text, "                Python native   GC");
  assert_line(text, "  4.00 s   40%     75%         25%     2  n += 1");
  assert_line(text, "  6.00 s   60%           100%          3  c = a @ b");
  text = render(&draft, (struct report_options){.view = REPORT_VIEW_LINES, .columns = 50});
  assert_line(text, "└ 75% Python, 25% GC");
  free(draft.data);
}

static void waits_are_told_apart_by_their_cause(void **state) {
  (void)state;
  struct draft draft = begin();
  add(&draft, APP("work:2"), ACTIVITY_PYTHON, 3, 5);
  add(&draft, APP("work:2"), ACTIVITY_GIL, 0, 8);
  add(&draft, APP("work:3"), ACTIVITY_BLOCKED, 0, 7);
  draft_end(&draft, 20 * SECOND);
  const char *text = render(&draft, LINES_VIEW);
  assert_line(text, "waited 8.00 s for the GIL, 2.00 s for a core");
  assert_line(text, "waited 7.00 s blocked");
  text = render(&draft, (struct report_options){0});
  assert_line(text, "10.00 s*80% GIL*app.py:2");
  assert_line(text, "7.00 s*blocked*app.py:3");
  assert_line(text, "Processes*waited 2.00 s for a free core");
  assert_line(render(&draft, (struct report_options){.metric = REPORT_METRIC_WALL}),
              "wall time: 40% GIL, 35% blocked, 15% CPU, 10% no core");
  free(draft.data);
}

static void awaits_stand_for_the_wait_of_their_event_loop(void **state) {
  (void)state;
  struct draft draft = begin();
  add(&draft, APP("<module>:9") STDLIB("asyncio/runners.py:run:1") STDLIB("selectors.py:select:1"),
      ACTIVITY_BLOCKED, 0, 2);
  struct report_options by_await = {.view = REPORT_VIEW_TREE, .metric = REPORT_METRIC_AWAIT};
  assert_line(render(&draft, by_await), "No task or greenlet was seen waiting.");
  uint64_t values[] = {add_context(&draft, APP("work:4"), ACTIVITY_UNKNOWN, 0), 20 * SECOND};
  DRAFT_ADD(&draft, RECORD_AWAITS,
            .awaits = {.process = 1, .time_us = 2 * SECOND, .values = {values, COUNT_OF(values)}});
  draft_end(&draft, 2 * SECOND);
  const char *text = render(&draft, (struct report_options){0});
  assert_line(text, "20.00 s*await  app.py:4  await pause()");
  assert_line(text, "More:*--metric=await");
  assert_lacks(text, "app.py:9");
  assert_line(render(&draft, LINES_VIEW), "waited 20.00 s in await");
  assert_line(render(&draft, by_await), "20.00 s  100%  20.00 s  └ work");
  free(draft.data);
}

static void a_librarys_threads_are_shown_beside_the_line_that_called_it(void **state) {
  (void)state;
  struct draft draft = begin();
  add(&draft, APP("work:3") NATIVE("libblas-1f.so.0:dgemm:0") NATIVE("libblas-1f.so.0:kernel:0"),
      ACTIVITY_NATIVE, 1, 1);
  add(&draft, APP("work:3") NATIVE("libblas-1f.so.0:[libblas threads]:0"), ACTIVITY_NATIVE, 3, 3);
  add(&draft, NATIVE("libgomp.so.1:[libgomp threads]:0"), ACTIVITY_NATIVE, 1, 90);
  draft_end(&draft, 2 * SECOND);
  const char *text = render(&draft, (struct report_options){0});
  assert_line(text, "4.00 s*native  app.py:3  c = a @ b  75% in libblas threads");
  assert_line(text, "1.00 s*[libgomp threads]");
  assert_lacks(text, "waited");
  assert_line(render(&draft, LINES_VIEW), "c = a @ b  75% in libblas threads");
  assert_line(render(&draft, (struct report_options){.columns = 60}), "└ 75% in libblas threads");
  text =
      render(&draft, (struct report_options){.view = REPORT_VIEW_LINES, .shows_all_frames = true});
  assert_line(text, "4.00 s*work  app.py:1");
  text = render(&draft, (struct report_options){.view = REPORT_VIEW_TREE});
  assert_line(text, "1.00 s*└ dgemm  libblas");
  assert_line(text, "1.00 s*1.00 s*└ kernel");
  assert_lacks(text, "kernel  libblas");
  assert_lacks(text, ":0");
  free(draft.data);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_line_says_what_its_cpu_time_was),
      cmocka_unit_test(waits_are_told_apart_by_their_cause),
      cmocka_unit_test(awaits_stand_for_the_wait_of_their_event_loop),
      cmocka_unit_test(a_librarys_threads_are_shown_beside_the_line_that_called_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
