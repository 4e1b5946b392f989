/* Which frame gets the time, as the text views show it. */
#include <stdlib.h>

#include "tests/unit/report/rendering.h"

#define LOKY_COMMAND "python|-m|joblib.externals.loky.backend.popen_loky_posix"
#define LOKY_START                                                                                 \
  "<frozen runpy>:_run_code:88;" PACKAGE(                                                          \
      "joblib/externals/loky/backend/popen_loky_posix.py:<module>:180")                            \
      STDLIB("multiprocessing/process.py:BaseProcess._bootstrap:314")                              \
          PACKAGE("joblib/externals/loky/process_executor.py:_process_worker:490")

static const struct report_options summary = {.columns = 120};
static const struct report_options tree = {.view = REPORT_VIEW_TREE, .columns = 120};

static struct draft begin(const char *command) {
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, command);
  return draft;
}

static void users_line_is_credited_with_the_library_call_that_it_names(void **state) {
  (void)state;
  struct draft draft = begin("python|app.py");
  draft_source(&draft, DRAFT_FOLDER "/app.py", 7, "    return svd(matrix)\n");
  add_time(&draft, 1,
           APP("<module>:20") APP("solve:7") PACKAGE("numpy/_core/wraps.py:wrap.<locals>.inner:3")
               PACKAGE("numpy/linalg/_linalg.py:svd:9") PACKAGE("numpy/linalg/_linalg.py:_deep:5"),
           2 * SECOND, 2 * SECOND);
  draft_end(&draft, 2 * SECOND);
  const char *text = render(&draft, summary);
  assert_line(text, "2.00 s*100%*solve*app.py:1*in numpy.linalg.svd");
  assert_line(text, "2.00 s*100%*app.py:7*return svd(matrix)*in numpy.linalg.svd");
  assert_lacks(render(&draft, tree), "_deep");
  assert_line(render(&draft, (struct report_options){.shows_all_frames = true}), "100%*_deep");
  free(draft.data);
}

static void task_without_users_code_is_credited_to_its_own_library(void **state) {
  (void)state;
  struct draft draft = begin("python|app.py");
  uint64_t worker = draft_process(&draft, 1, PROCESS_ORIGIN_SPAWN, LOKY_COMMAND);
  add_time(&draft, 1, APP("<module>:3"), SECOND / 5, SECOND);
  add_time(&draft, worker,
           LOKY_START PACKAGE("sklearn/model_selection/_validation.py:_fit_and_score:8")
               PACKAGE("sklearn/svm/_base.py:SVC.fit:40") PACKAGE("scipy/sparse.py:dot:2"),
           3 * SECOND, 3 * SECOND);
  add_time(&draft, worker,
           LOKY_START IMPORTER PACKAGE("sklearn/__init__.py:<module>:70")
               IMPORTER PACKAGE("sklearn/base.py:<module>:9"),
           SECOND, SECOND);
  draft_end(&draft, 4 * SECOND);
  const char *text = render(&draft, summary);
  assert_true(assert_line(text, "0.20 s*<module>*app.py") <
              assert_line(text, "3.00 s*SVC.fit*sklearn/svm/_base.py:1*in scipy.sparse.dot"));
  assert_line(text, "1.00 s*import sklearn");
  text = render(&draft, tree);
  assert_line(text, "3.00 s*  │ ├ _fit_and_score");
  assert_lacks(text, "_process_worker");
  free(draft.data);
}

static void forked_worker_owes_nothing_to_the_frames_that_it_inherited(void **state) {
  (void)state;
  struct draft draft = begin("python|app.py");
  uint64_t worker = draft_process(&draft, 1, PROCESS_ORIGIN_FORK, "python|app.py");
  add_time(&draft, worker, APP("make_pool:5") FORK POOL_WORKER APP("work:9"), SECOND, SECOND);
  add_time(&draft, worker,
           APP("make_pool:5") FORK POOL_WORKER STDLIB("multiprocessing/queues.py:get:3"),
           SECOND / 2, 60 * SECOND);
  add_time(&draft, worker, APP("make_pool:5") STDLIB("multiprocessing/popen_fork.py:_launch:66"),
           SECOND / 2, SECOND / 2);
  draft_end(&draft, 62 * SECOND);
  for (unsigned view = REPORT_VIEW_SUMMARY; view <= REPORT_VIEW_LINES; view++) {
    struct report_options options = {.view = view, .metric = REPORT_METRIC_WALL};
    const char *text = render(&draft, options);
    assert_line(text, "1.00 s*50%*work");
    assert_lacks(text, "make_pool");
  }
  assert_line(render(&draft, tree), "1.00 s*[plumbing]");
  free(draft.data);
}

static void standard_library_is_a_task_only_where_a_task_is_called(void **state) {
  (void)state;
  struct draft draft = begin("python|app.py");
  add_time(&draft, 1, THREAD POOL_WORKER STDLIB("json/__init__.py:dumps:2"), SECOND, SECOND);
  add_time(&draft, 1,
           THREAD STDLIB("multiprocessing/pool.py:_handle_workers:5")
               STDLIB("selectors.py:select:4"),
           SECOND, SECOND);
  draft_end(&draft, 2 * SECOND);
  const char *text = render(&draft, tree);
  assert_line(text, "dumps*json/__init__.py");
  assert_lacks(text, "select");
  free(draft.data);
}

static void string_is_the_users_code_only_under_their_own_command(void **state) {
  (void)state;
  const char *const commands[] = {"python|-c|code", "python|app.py"};
  const char *const owners[] = {"100%*made*<string>:1", "100%*caller*in *made"};
  for (size_t i = 0; i < COUNT_OF(commands); i++) {
    struct draft draft = begin(commands[i]);
    add_time(&draft, 1, APP("caller:2") "<string>:made:1", SECOND, SECOND);
    draft_end(&draft, SECOND);
    assert_line(render(&draft, summary), owners[i]);
    free(draft.data);
  }
}

static void waiting_program_shows_its_own_wait_first_and_no_housekeeping(void **state) {
  (void)state;
  struct draft draft = begin("python|app.py");
  draft_source(&draft, DRAFT_FOLDER "/app.py", 4, "time.sleep(9)\n");
  add_time(&draft, 1, APP("<module>:4"), 0, 9 * SECOND);
  add_time(&draft, 1, APP("<module>:5"), SECOND, SECOND);
  add_time(&draft, 1, THREAD STDLIB("multiprocessing/pool.py:_handle_tasks:5"), 0, 10 * SECOND);
  add_time(&draft, 1, THREAD PACKAGE("tqdm/_monitor.py:run:60"), 0, 10 * SECOND);
  draft_end(&draft, 10 * SECOND);
  const char *text = render(&draft, summary);
  assert_true(assert_line(text, "9.00 s*app.py:4*time.sleep(9)") < assert_line(text, "Hottest"));
  assert_line(text, "profpython-report*--metric=wall");
  assert_lacks(text, "pool.py");
  assert_lacks(text, "tqdm");
  free(draft.data);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(users_line_is_credited_with_the_library_call_that_it_names),
      cmocka_unit_test(task_without_users_code_is_credited_to_its_own_library),
      cmocka_unit_test(forked_worker_owes_nothing_to_the_frames_that_it_inherited),
      cmocka_unit_test(standard_library_is_a_task_only_where_a_task_is_called),
      cmocka_unit_test(string_is_the_users_code_only_under_their_own_command),
      cmocka_unit_test(waiting_program_shows_its_own_wait_first_and_no_housekeeping),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
