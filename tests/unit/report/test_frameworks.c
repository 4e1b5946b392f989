/* What the text views say of time inside frameworks, servers and compiled tasks. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/report/rendering.h"

#define UVICORN                                                                                    \
  APP("<module>:30")                                                                               \
  PACKAGE("uvicorn/server.py:Server.run:86") STDLIB("asyncio/events.py:Handle._run:80")
#define MIDDLEWARE                                                                                 \
  PACKAGE("server/protocol.py:Cycle.run_asgi:9")                                                   \
  PACKAGE("web/applications.py:Web.__call__:5")                                                    \
  PACKAGE("toolkit/errors.py:ErrorMiddleware.__call__:7")                                          \
  PACKAGE("toolkit/errors.py:wrap.<locals>.app:8") PACKAGE("web/routing.py:Route.handle:3")
#define ENCODER PACKAGE("web/encoders.py:encode:4")
#define RENDER                                                                                     \
  APP("index:7") PACKAGE("orm/shortcuts.py:render:2") PACKAGE("orm/template.py:Node.render:3")
#define GET                                                                                        \
  RENDER PACKAGE("orm/related.py:Descriptor.get_object:5") PACKAGE("orm/query.py:QuerySet.get:6")
#define EXECUTOR FORK STDLIB("concurrent/futures/process.py:_process_worker:261")
#define BILLIARD                                                                                   \
  APP("<module>:4")                                                                                \
  PACKAGE("billiard/popen_fork.py:Popen._launch:79")                                               \
  PACKAGE("billiard/process.py:BaseProcess._bootstrap:323")                                        \
  PACKAGE("billiard/pool.py:Worker.__call__:292") PACKAGE("billiard/pool.py:Worker.workloop:351")

static const struct report_options summary = {.columns = 120};
static const struct report_options tree = {.view = REPORT_VIEW_TREE, .columns = 120};
static const struct report_options lines = {.view = REPORT_VIEW_LINES, .columns = 120};

static struct draft begin(void) {
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  return draft;
}

static void add_cpu(struct draft *draft, const char *frames, uint64_t seconds) {
  add_time(draft, 1, frames, seconds * SECOND, seconds * SECOND);
}

static void middleware_hands_a_request_on_to_the_framework(void **state) {
  (void)state;
  struct draft draft = begin();
  add_cpu(&draft, UVICORN MIDDLEWARE ENCODER ENCODER STDLIB("dataclasses.py:is_dataclass:1"), 6);
  add_cpu(&draft, UVICORN MIDDLEWARE ENCODER, 3);
  add_cpu(&draft, UVICORN MIDDLEWARE APP("handler:2"), 1);
  draft_end(&draft, 10 * SECOND);
  const char *text = render(&draft, summary);
  assert_line(text, "9.00 s*90%*encode*web/encoders.py:1");
  assert_lacks(text, "Middleware");
  assert_lacks(text, "run_asgi");
  assert_lacks(text, "app.py:30");
  free(draft.data);
}

static void summary_names_the_call_at_which_a_librarys_time_divides(void **state) {
  (void)state;
  struct draft draft = begin();
  add_cpu(&draft, GET PACKAGE("orm/query.py:QuerySet._chain:1") PACKAGE("orm/sql.py:build:1"), 3);
  add_cpu(&draft, GET PACKAGE("orm/sql.py:execute:1"), 2);
  add_cpu(&draft, GET PACKAGE("orm/query.py:QuerySet._fetch:1"), 3);
  add_cpu(&draft, RENDER APP("format_price:9"), 2);
  draft_end(&draft, 10 * SECOND);
  const char *text = assert_line(render(&draft, summary), "Inside libraries");
  assert_true(assert_line(text, "8.00 s*80%*QuerySet.get*from Descriptor.get_object") <
              assert_line(text, "3.00 s*30%*orm.sql.build*from QuerySet.get"));
  assert_lacks(text, "render");
  assert_lacks(text, "_fetch");
  free(draft.data);
}

static void calls_are_listed_once_and_by_their_public_names(void **state) {
  (void)state;
  struct draft draft = begin();
  const char *const tails[] = {PACKAGE("math/reduce/reduce.py:reduce:1"),
                               PACKAGE("math/rules.py:Rule.__apply:1")};
  for (size_t i = 0; i < COUNT_OF(tails); i++) {
    uint64_t stack = draft_stack(&draft, 0,
                                 APP("main:2") PACKAGE("math/api.py:solve:1")
                                     PACKAGE("math/reduce/reduce.py:reduce:1")
                                         PACKAGE("math/rules.py:Rule.match:1"));
    stack = draft_stack(&draft, stack, tails[i]);
    draft_sample(&draft, 1, stack, (2 - i) * SECOND, (2 - i) * SECOND);
  }
  draft_end(&draft, 3 * SECOND);
  const char *text = assert_line(render(&draft, summary), "Inside libraries");
  assert_line(text, "100%  math.reduce  from solve");
  assert_lacks(text, "Rule");
  free(draft.data);
}

static void call_that_a_line_already_names_is_not_listed_again(void **state) {
  (void)state;
  struct draft draft = begin();
  add_cpu(&draft, APP("solve:7") PACKAGE("numpy/linalg.py:svd:9"), 1);
  add_cpu(&draft, APP("save:8") STDLIB("json/__init__.py:dumps:1") STDLIB("json/e.py:encode:1"), 1);
  draft_end(&draft, 2 * SECOND);
  assert_lacks(render(&draft, summary), "Inside libraries");
  free(draft.data);
}

static void time_at_the_call_of_a_task_is_the_tasks_if_it_is_native(void **state) {
  (void)state;
  for (enum activity activity = ACTIVITY_PYTHON; activity <= ACTIVITY_NATIVE; activity++) {
    struct draft draft = begin();
    uint64_t worker = draft_process(&draft, 1, PROCESS_ORIGIN_FORK, "python|app.py");
    draft_sample_in(&draft, worker, add_context(&draft, EXECUTOR, activity, 0), SECOND, SECOND);
    draft_end(&draft, SECOND);
    if (activity == ACTIVITY_NATIVE) {
      assert_line(render(&draft, summary), "1.00 s*100%*[compiled task]*--prof-native");
      assert_lacks(render(&draft, tree), "plumbing");
    } else {
      assert_line(render(&draft, tree), "1.00 s*[plumbing]");
    }
    free(draft.data);
  }
}

static void native_frames_name_a_compiled_task(void **state) {
  (void)state;
  struct draft draft = begin();
  uint64_t worker = draft_process(&draft, 1, PROCESS_ORIGIN_FORK, "python|app.py");
  uint64_t context =
      add_context(&draft, EXECUTOR NATIVE("libhash.so:derive:0"), ACTIVITY_NATIVE, 0);
  draft_sample_in(&draft, worker, context, SECOND, SECOND);
  draft_end(&draft, SECOND);
  assert_line(render(&draft, summary), "100%*[compiled task]*in derive");
  const char *text = render(&draft, tree);
  assert_true(assert_line(text, "[compiled task]") < assert_line(text, "1.00 s*derive*libhash"));
  assert_lacks(text, "--prof-native");
  free(draft.data);
}

static void line_with_anonymous_functions_has_one_row(void **state) {
  (void)state;
  struct draft draft = begin();
  add_cpu(&draft, APP("work:2"), 2);
  add_cpu(&draft, APP("work:2") APP("work.<locals>.<genexpr>:2"), 2);
  add_cpu(&draft, APP("consume:9") APP("work.<locals>.<lambda>:2"), 1);
  add_cpu(&draft, APP("consume:8"), 3);
  draft_end(&draft, 8 * SECOND);
  const char *text = render(&draft, summary);
  assert_true(assert_line(text, "5.00 s*app.py:2") < assert_line(text, "3.00 s*app.py:8"));
  assert_lacks(text, "genexpr");
  text = render(&draft, lines);
  assert_line(text, "5.00 s*work*app.py:1");
  assert_lacks(text, "lambda");
  free(draft.data);
}

static void servers_idle_loops_are_left_out(void **state) {
  (void)state;
  struct draft draft = begin();
  uint64_t worker = draft_process(&draft, 1, PROCESS_ORIGIN_FORK, "python|app.py");
  add_time(&draft, worker, BILLIARD PACKAGE("billiard/connection.py:_recv:422"), 0, 8 * SECOND);
  add_time(&draft, worker, BILLIARD APP("nap:9"), 0, 2 * SECOND);
  add_time(&draft, 1, UVICORN STDLIB("selectors.py:EpollSelector.select:468"), 0, 10 * SECOND);
  const uint64_t awaits[] = {
      add_context(&draft, PACKAGE("uvicorn/server.py:Server.main_loop:249"), 0, 0), 10 * SECOND,
      add_context(&draft, MIDDLEWARE APP("fetch:20"), 0, 0), 3 * SECOND};
  DRAFT_ADD(&draft, RECORD_AWAITS, .awaits = {1, 10 * SECOND, {awaits, COUNT_OF(awaits)}});
  draft_end(&draft, 10 * SECOND);
  const char *text = render(&draft, summary);
  assert_line(text, "Celery worker");
  assert_true(assert_line(text, "3.00 s*app.py:20") < assert_line(text, "2.00 s*app.py:9"));
  assert_lacks(text, "app.py:4");
  assert_lacks(text, "app.py:30");
  assert_line(render(&draft, (struct report_options){.metric = REPORT_METRIC_AWAIT}), "100%*fetch");
  free(draft.data);
}

static void deep_tree_cuts_no_name(void **state) {
  (void)state;
  enum {
    DEPTH = 60
  };
  char names[DEPTH][DEPTH + 16];
  struct draft draft = begin();
  uint64_t stack = 0;
  for (int depth = 0; depth < DEPTH; depth++) {
    char frame[256];
    assert_true(snprintf(names[depth], sizeof(names[depth]), "f%0*d_end", depth + 1, depth) <
                (int)sizeof(names[depth]));
    snprintf(frame, sizeof(frame), APP("%.75s:1"), names[depth]);
    stack = draft_stack(&draft, stack, frame);
  }
  draft_sample(&draft, 1, stack, SECOND, SECOND);
  draft_end(&draft, SECOND);
  const char *text = render(&draft, (struct report_options){.view = REPORT_VIEW_TREE});
  for (int depth = 0; depth < DEPTH; depth++) {
    assert_line(text, names[depth]);
  }
  free(draft.data);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(middleware_hands_a_request_on_to_the_framework),
      cmocka_unit_test(summary_names_the_call_at_which_a_librarys_time_divides),
      cmocka_unit_test(calls_are_listed_once_and_by_their_public_names),
      cmocka_unit_test(call_that_a_line_already_names_is_not_listed_again),
      cmocka_unit_test(time_at_the_call_of_a_task_is_the_tasks_if_it_is_native),
      cmocka_unit_test(native_frames_name_a_compiled_task),
      cmocka_unit_test(line_with_anonymous_functions_has_one_row),
      cmocka_unit_test(servers_idle_loops_are_left_out),
      cmocka_unit_test(deep_tree_cuts_no_name),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
