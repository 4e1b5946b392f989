#include "profiler/report/analysis/roles.h"
#include "tests/unit/report/rendering.h"

#define FORK_SERVER "python|-c|from multiprocessing.forkserver import main; main(3)"
#define SPAWNED "python|-c|from multiprocessing.spawn import spawn_main; spawn_main()"
#define TRACKER "python|-B|-c|from multiprocessing.resource_tracker import main;main(4)"
#define EXECUTOR STDLIB("concurrent/futures/process.py:_process_worker:2")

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
                                          strcmp(cases[i].role, "fork server") == 0);
  }
  roles_free(&roles);
  code_index_free(&code);
  profile_free(&profile);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(role_follows_from_the_frames_and_then_the_command_line),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
