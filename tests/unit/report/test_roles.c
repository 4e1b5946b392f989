#include <stdlib.h>

#include "profiler/report/analysis/roles.h"
#include "tests/unit/report/rendering.h"

#define FORK_SERVER "python|-c|from multiprocessing.forkserver import main; main(3)"
#define SPAWNED "python|-c|from multiprocessing.spawn import spawn_main; spawn_main()"
#define TRACKER "python|-B|-c|from multiprocessing.resource_tracker import main;main(4)"
#define EXECUTOR STDLIB("concurrent/futures/process.py:_process_worker:2")
#define DASK_NANNY PACKAGE("distributed/nanny.py:WorkerProcess._run:9")
#define SPARK_DAEMON "python3|-m|pyspark.daemon|pyspark.worker"
#define SPARK_WORKER PACKAGE("pyspark/python/lib/pyspark.zip/pyspark/daemon.py:worker:5")
#define GUNICORN_WORKER PACKAGE("gunicorn/workers/base.py:Worker.init_process:8")
#define LOADER_WORKER PACKAGE("torch/utils/data/_utils/worker.py:_worker_loop:2")

#define RAY_FOLDER "/env/lib/python3.12/site-packages/ray/"
#define RAY_WORKER "python|" RAY_FOLDER "_private/workers/default_worker.py"
#define RAY_LOOP                                                                                   \
  PACKAGE("ray/_private/workers/default_worker.py:<module>:3")                                     \
  PACKAGE("ray/_private/worker.py:Worker.main_loop:1")
#define RAY_METHOD PACKAGE("ray/util/tracing/tracing_helper.py:f.<locals>._resume_span:4")
#define EVENT_LOOP THREAD STDLIB("asyncio/base_events.py:BaseEventLoop.run_forever:6")

static const struct {
  enum process_origin origin;
  const char *command;
  const char *frames;
  const char *role;
} cases[] = {
    {PROCESS_ORIGIN_ROOT, "python|app.py", THREAD POOL_WORKER, "main"},
    {PROCESS_ORIGIN_EXEC, "python|next.py", "", "main"},
    {PROCESS_ORIGIN_SPAWN, "python|-uX|dev|-Wignore|tools/job.py|-m|x", "", "job.py"},
    {PROCESS_ORIGIN_SPAWN, "python|--prof-rate=5|-Impip|install", "", "pip"},
    {PROCESS_ORIGIN_SPAWN, "python|-c|pass", THREAD POOL_WORKER, "python -c"},
    {PROCESS_ORIGIN_SPAWN, "python|-|x.py", "", "python"},
    {PROCESS_ORIGIN_SPAWN, "python|-m", "", ""},
    {PROCESS_ORIGIN_SPAWN, "/opt/editor|--open|notes.txt", "", "editor"},
    {PROCESS_ORIGIN_FORK, "mailer --url=smtp://host/x||", "", "fork of mailer"},
    {PROCESS_ORIGIN_SPAWN, TRACKER, "", "resource tracker"},
    {PROCESS_ORIGIN_SPAWN, FORK_SERVER, "", "fork server"},
    {PROCESS_ORIGIN_FORK, FORK_SERVER, FORK POOL_WORKER, "multiprocessing pool worker"},
    {PROCESS_ORIGIN_FORK, FORK_SERVER, "", "forked process"},
    {PROCESS_ORIGIN_SPAWN, SPAWNED, "", "multiprocessing process"},
    {PROCESS_ORIGIN_SPAWN, SPAWNED, FORK EXECUTOR, "executor worker"},
    {PROCESS_ORIGIN_FORK, "python|app.py", APP("main:1"), "fork of app.py"},
    {PROCESS_ORIGIN_FORK, "python|app.py", FORK EXECUTOR FORK, "multiprocessing process"},
    {PROCESS_ORIGIN_FORK, "python|app.py", FORK STDLIB("multiprocessing/managers.py:_run_server:1"),
     "multiprocessing manager"},
    {PROCESS_ORIGIN_SPAWN, SPAWNED, FORK DASK_NANNY, "Dask worker"},
    {PROCESS_ORIGIN_SPAWN, SPARK_DAEMON, "", "PySpark daemon"},
    {PROCESS_ORIGIN_FORK, SPARK_DAEMON, SPARK_WORKER, "PySpark worker"},
    {PROCESS_ORIGIN_FORK, "python|-m|gunicorn", GUNICORN_WORKER, "gunicorn worker"},
    {PROCESS_ORIGIN_FORK, "python|app.py", FORK LOADER_WORKER, "DataLoader worker"},
    {PROCESS_ORIGIN_SPAWN, RAY_WORKER, RAY_LOOP, "Ray worker"},
    {PROCESS_ORIGIN_SPAWN, RAY_WORKER, RAY_LOOP APP("work:1") APP("inner:2"), "Ray task work"},
    {PROCESS_ORIGIN_SPAWN, RAY_WORKER, RAY_LOOP "<dynamic-code>:main.<locals>.f:1;", "Ray task f"},
    {PROCESS_ORIGIN_SPAWN, RAY_WORKER, RAY_LOOP APP("timed.<locals>.wrapper:1") APP("work:1"),
     "Ray task work"},
    {PROCESS_ORIGIN_SPAWN, RAY_WORKER, RAY_LOOP PACKAGE("ray/data/map.py:_map_task:1"),
     "Ray task _map_task"},
    {PROCESS_ORIGIN_SPAWN, RAY_WORKER, RAY_LOOP IMPORTER APP("<module>:1") APP("setup:1"),
     "Ray worker"},
    {PROCESS_ORIGIN_SPAWN, RAY_WORKER,
     RAY_LOOP PACKAGE("ray/_private/worker.py:Worker.deserialize_objects:1") APP("load:1"),
     "Ray worker"},
    {PROCESS_ORIGIN_SPAWN, RAY_WORKER, RAY_LOOP RAY_METHOD APP("main.<locals>.Counter.add:1"),
     "Ray actor Counter"},
    {PROCESS_ORIGIN_SPAWN, RAY_WORKER, EVENT_LOOP RAY_METHOD APP("Box.put:1"), "Ray actor Box"},
    {PROCESS_ORIGIN_SPAWN, RAY_WORKER, RAY_METHOD APP("add:1"), "Ray actor with method add"},
    {PROCESS_ORIGIN_FORK, RAY_WORKER, RAY_LOOP APP("work:1") FORK POOL_WORKER,
     "multiprocessing pool worker"},
};

static void role_follows_from_the_frames_and_then_the_command_line(void **state) {
  (void)state;
  struct draft draft = draft_begin("host", 0);
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    uint64_t id = draft_process(&draft, i > 0 ? 1 : 0, cases[i].origin, cases[i].command);
    add_time(&draft, id, cases[i].frames, 1, 1);
  }
  struct profile profile = {0};
  struct code_index code;
  struct roles roles;
  assert_int_equal(draft_finish(&draft, &profile), PROFILE_OK);
  assert_true(code_index_build(&code, &profile));
  assert_true(roles_assign(&roles, &profile, &code));
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const struct process_role *role = &roles.processes[i + 1];
    assert_string_equal(roles_name(&roles, role->role).data, cases[i].role);
    assert_int_equal(role->is_helper, strcmp(cases[i].role, "resource tracker") == 0 ||
                                          strcmp(cases[i].role, "fork server") == 0 ||
                                          strcmp(cases[i].role, "PySpark daemon") == 0);
  }
  roles_free(&roles);
  code_index_free(&code);
  profile_free(&profile);
}

#define START STDLIB("multiprocessing/process.py:BaseProcess.start:121")
#define LAUNCH STDLIB("multiprocessing/popen_fork.py:Popen._launch:66")
#define BY_POOL STDLIB("multiprocessing/pool.py:Pool._repopulate_pool_static:329") START
#define BY_EXECUTOR STDLIB("concurrent/futures/process.py:Executor._spawn_process:7") START
#define BY_MANAGER STDLIB("multiprocessing/managers.py:BaseManager.start:5") START
#define SERVER_LOOP STDLIB("multiprocessing/forkserver.py:main:2")

/* `frames` are those that a sample of the process would add to what it inherits. */
static const struct {
  enum process_origin origin;
  const char *command;
  const char *site;
  const char *frames;
  const char *role;
} started_cases[] = {
    {PROCESS_ORIGIN_FORK, "python|app.py", START LAUNCH, FORK, "multiprocessing process"},
    {PROCESS_ORIGIN_FORK, "python|app.py", THREAD BY_POOL LAUNCH, FORK POOL_WORKER,
     "multiprocessing pool worker"},
    {PROCESS_ORIGIN_FORK, "python|app.py", BY_POOL LAUNCH, FORK, "multiprocessing pool worker"},
    {PROCESS_ORIGIN_SPAWN, SPAWNED, BY_POOL, FORK POOL_WORKER, "multiprocessing pool worker"},
    {PROCESS_ORIGIN_SPAWN, SPAWNED, BY_EXECUTOR, FORK EXECUTOR, "executor worker"},
    {PROCESS_ORIGIN_SPAWN, SPAWNED, BY_MANAGER, FORK, "multiprocessing manager"},
    {PROCESS_ORIGIN_SPAWN, TRACKER, BY_POOL, APP("f:1"), "resource tracker"},
    {PROCESS_ORIGIN_SPAWN, FORK_SERVER, BY_POOL, SERVER_LOOP, "fork server"},
    {PROCESS_ORIGIN_FORK, "python|app.py", BY_EXECUTOR FORK EXECUTOR START LAUNCH, FORK,
     "multiprocessing process"},
    {PROCESS_ORIGIN_FORK, "python|app.py", BY_POOL FORK POOL_WORKER APP("task:3"), APP("f:1"),
     "fork of app.py"},
    {PROCESS_ORIGIN_FORK, "python|-m|gunicorn", PACKAGE("gunicorn/arbiter.py:spawn_worker:1"),
     GUNICORN_WORKER, "gunicorn worker"},
};

static void assert_roles_from(struct draft *draft, uint32_t first, const char *const *expected,
                              size_t count) {
  struct profile profile = {0};
  struct code_index code;
  struct roles roles;
  assert_int_equal(draft_finish(draft, &profile), PROFILE_OK);
  assert_true(code_index_build(&code, &profile));
  assert_true(roles_assign(&roles, &profile, &code));
  for (size_t i = 0; i < count; i++) {
    assert_string_equal(roles_name(&roles, roles.processes[first + i].role).data, expected[i]);
  }
  roles_free(&roles);
  code_index_free(&code);
  profile_free(&profile);
}

static void role_is_the_same_with_and_without_samples(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT_OF(started_cases); i++) {
    struct draft draft = draft_begin("host", 0);
    draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
    uint64_t site = draft_stack(&draft, 0, started_cases[i].site);
    uint64_t worker = 0;
    for (int copy = 0; copy < 2; copy++) {
      worker = draft_process(&draft, 1, started_cases[i].origin, started_cases[i].command);
      draft_start_site(&draft, worker, draft_plain_context(&draft, site));
    }
    uint64_t inherited = started_cases[i].origin == PROCESS_ORIGIN_FORK ? site : 0;
    draft_sample(&draft, worker, draft_stack(&draft, inherited, started_cases[i].frames), 1, 1);
    assert_roles_from(&draft, 2, (const char *[]){started_cases[i].role, started_cases[i].role}, 2);
  }
}

static void add_event(struct draft *draft, enum event_kind kind, uint64_t time_us, uint64_t process,
                      const char *frames) {
  uint64_t context = draft_plain_context(draft, draft_stack(draft, 0, frames));
  DRAFT_ADD(draft, RECORD_EVENT,
            .event = {.kind = kind, .time_us = time_us, .process = process, .context = context});
}

static void child_of_a_fork_server_takes_its_role_from_the_request_before_its_fork(void **state) {
  (void)state;
  static const char *const requests[] = {BY_POOL, START, BY_EXECUTOR};
  static const char *const roles[] = {"multiprocessing pool worker", "multiprocessing process",
                                      "executor worker"};
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  uint64_t server = draft_process(&draft, 1, PROCESS_ORIGIN_SPAWN, FORK_SERVER);
  for (size_t i = 0; i < COUNT_OF(requests); i++) {
    add_event(&draft, EVENT_HANDOVER, 10 * i + 1, 1, requests[i]);
    /* Each child begins to run only after the last request. */
    uint64_t child = DRAFT_ADD(&draft, RECORD_PROCESS,
                               .process = {server, 100 + i, SECOND, PROCESS_ORIGIN_FORK});
    add_event(&draft, EVENT_STARTED, 10 * i + 2, child, SERVER_LOOP);
  }
  assert_roles_from(&draft, 3, roles, COUNT_OF(roles));
}

static struct draft begin_with_driver(void) {
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  return draft;
}

static const char *render_view(struct draft *draft, enum report_view view) {
  draft_end(draft, SECOND);
  const char *text = render(draft, (struct report_options){.view = view});
  free(draft->data);
  return text;
}

static void worker_with_several_tasks_is_named_after_the_longest(void **state) {
  (void)state;
  struct draft draft = begin_with_driver();
  uint64_t worker = draft_process(&draft, 1, PROCESS_ORIGIN_SPAWN, RAY_WORKER);
  add_time(&draft, worker, RAY_LOOP APP("load:1"), 3 * SECOND, 3 * SECOND);
  add_time(&draft, worker, RAY_LOOP APP("fit:5"), 2 * SECOND, 2 * SECOND);
  add_time(&draft, worker, RAY_LOOP APP("fit:6"), 2 * SECOND, 2 * SECOND);
  assert_line(render_view(&draft, REPORT_VIEW_SUMMARY), "7.00 s*Ray task fit and others");
}

static void class_of_an_unqualified_method_comes_from_the_source(void **state) {
  (void)state;
  struct draft draft = begin_with_driver();
  uint64_t worker = draft_process(&draft, 1, PROCESS_ORIGIN_SPAWN, RAY_WORKER);
  uint64_t file = DRAFT_ADD(&draft, RECORD_FILE, .file = {record_text("/a.py"), FILE_ORIGIN_USER});
  uint64_t method = DRAFT_ADD(&draft, RECORD_FUNCTION, .function = {file, 4, record_text("add")});
  uint64_t caller = draft_stack(&draft, 0, RAY_METHOD);
  uint64_t stack = DRAFT_ADD(&draft, RECORD_STACK, .stack = {caller, method, 4});
  draft_source(&draft, "/a.py", 1,
               "class Counter(Base):\n  class Inner: pass\n\n  def add(s): 1\n");
  draft_sample(&draft, worker, stack, SECOND, SECOND);
  assert_line(render_view(&draft, REPORT_VIEW_SUMMARY), "1.00 s*Ray actor Counter");
}

static void worker_that_starts_twice_under_one_pid_counts_once(void **state) {
  (void)state;
  struct draft draft = begin_with_driver();
  uint64_t setup = draft_process(&draft, 1, PROCESS_ORIGIN_SPAWN,
                                 "python|" RAY_FOLDER "_private/workers/setup_worker.py");
  uint64_t worker = draft_process(&draft, setup, PROCESS_ORIGIN_EXEC, RAY_WORKER);
  add_time(&draft, setup, IMPORTER, SECOND, SECOND);
  add_time(&draft, worker, RAY_LOOP APP("work:1"), SECOND, SECOND);
  assert_line(render_view(&draft, REPORT_VIEW_SUMMARY), "2.00 s*100%  Ray task work");
}

static void daemons_are_set_aside_with_their_children_but_not_raylets_workers(void **state) {
  (void)state;
  struct draft draft = begin_with_driver();
  uint64_t fork = draft_process(&draft, 1, PROCESS_ORIGIN_FORK, "python|app.py");
  uint64_t dashboard = draft_process(&draft, fork, PROCESS_ORIGIN_EXEC,
                                     "python|" RAY_FOLDER "dashboard/dashboard.py");
  uint64_t child = draft_process(&draft, dashboard, PROCESS_ORIGIN_SPAWN, SPAWNED);
  uint64_t raylet =
      draft_process(&draft, 1, PROCESS_ORIGIN_SPAWN, RAY_FOLDER "core/src/ray/raylet/raylet|--a=b");
  uint64_t worker = draft_process(&draft, raylet, PROCESS_ORIGIN_SPAWN, RAY_WORKER);
  add_time(&draft, child, FORK PACKAGE("aiohttp/web.py:serve_pages:1"), SECOND, SECOND);
  add_time(&draft, worker, RAY_LOOP APP("work:1"), SECOND, SECOND);
  const char *text = render_view(&draft, REPORT_VIEW_SUMMARY);
  assert_line(text, "helpers: 3 *Ray daemon");
  assert_line(text, "1.00 s*Ray task work");
  assert_lacks(text, "serve_pages");
  assert_lacks(text, "fork of");
}

static void tree_of_an_async_actor_starts_at_its_method(void **state) {
  (void)state;
  struct draft draft = begin_with_driver();
  uint64_t worker = draft_process(&draft, 1, PROCESS_ORIGIN_SPAWN, RAY_WORKER);
  add_time(&draft, worker, EVENT_LOOP RAY_METHOD APP("Box.put:1"), SECOND, SECOND);
  const char *text = render_view(&draft, REPORT_VIEW_TREE);
  assert_line(text, "1.00 s*Box.put");
  assert_lacks(text, "run_forever");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(role_follows_from_the_frames_and_then_the_command_line),
      cmocka_unit_test(role_is_the_same_with_and_without_samples),
      cmocka_unit_test(child_of_a_fork_server_takes_its_role_from_the_request_before_its_fork),
      cmocka_unit_test(worker_with_several_tasks_is_named_after_the_longest),
      cmocka_unit_test(class_of_an_unqualified_method_comes_from_the_source),
      cmocka_unit_test(worker_that_starts_twice_under_one_pid_counts_once),
      cmocka_unit_test(daemons_are_set_aside_with_their_children_but_not_raylets_workers),
      cmocka_unit_test(tree_of_an_async_actor_starts_at_its_method),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
