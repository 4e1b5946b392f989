#include "tests/unit/findings/plot.h"

static void even_workers_that_leave_cores_free(void **state) {
  (void)state;
  struct plot plot = plot_begin(64);
  plot_run(&plot, PLOT_MAIN, APP("<module>:18"), 0.3);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 5);
  for (unsigned i = 0; i < 4; i++) {
    plot_run(&plot, plot_worker(&plot, 0.3), TASK, 5 - 0.1 * i);
  }
  assert_no_finding(&plot);
}

static void equal_tasks_that_share_their_cores_unequally(void **state) {
  (void)state;
  struct plot plot = plot_begin(2);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 10);
  plot_run(&plot, plot_worker(&plot, 0), TASK, 2);
  plot.slowdown = 5;
  plot_run(&plot, plot_worker(&plot, 0), TASK, 2);
  assert_no_finding(&plot);
}

static void a_worker_that_waits_for_a_core_to_take_its_task(void **state) {
  (void)state;
  struct plot plot = plot_begin(2);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 8);
  for (unsigned i = 0; i < 2; i++) {
    uint64_t worker = plot_worker(&plot, 0);
    plot.slowdown = 400;
    plot_run(&plot, worker, IDLE, 0.01);
    plot.slowdown = 2;
    plot_run(&plot, worker, TASK, 2);
  }
  assert_no_finding(&plot);
}

static void steps_beside_a_build_backend_that_stays_idle(void **state) {
  (void)state;
  struct plot plot = plot_begin(4);
  plot_wait(&plot, PLOT_MAIN, APP("<module>:18"), 9);
  uint64_t backend = plot_named_script(&plot, "backend.py", 0);
  plot_run(&plot, backend, APP("build:3"), 1);
  plot_wait(&plot, backend, APP("serve:4"), 8);
  plot_run(&plot, plot_named_script(&plot, "pip", 1), IMPORTER, 2);
  plot_run(&plot, plot_named_script(&plot, "pip", 3), IMPORTER, 2);
  plot_run(&plot, plot_named_script(&plot, "pytest", 5), APP("test:5"), 4);
  assert_no_finding(&plot);
}

static void crowd(struct plot *plot, unsigned count, double slowdown) {
  plot->slowdown = slowdown;
  plot_wait(plot, PLOT_MAIN, MAPPING, 4 * slowdown);
  for (unsigned i = 0; i < count; i++) {
    plot_run(plot, plot_worker(plot, 0), TASK, 4);
  }
}

static void one_worker_more_than_cores(void **state) {
  (void)state;
  struct plot plot = plot_begin(2);
  crowd(&plot, 3, 1.5);
  assert_no_finding(&plot);
}

static void many_workers_on_an_unknown_number_of_cores(void **state) {
  (void)state;
  struct plot plot = plot_begin(0);
  crowd(&plot, 16, 8);
  assert_no_finding(&plot);
}

static void a_library_that_uses_every_core_between_maps(void **state) {
  (void)state;
  struct plot plot = plot_begin(2);
  plot_add(&plot, PLOT_MAIN, APP("<module>:18"), ACTIVITY_NATIVE, 5);
  plot_add(&plot, plot_thread(&plot, PLOT_MAIN, 0), BLAS_THREAD, ACTIVITY_NATIVE, 5);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 1);
  plot_run(&plot, plot_worker(&plot, 5), TASK, 1);
  plot_run(&plot, plot_worker(&plot, 5), TASK, 1);
  assert_no_finding(&plot);
}

static void a_heartbeat_beside_a_serial_program(void **state) {
  (void)state;
  struct plot plot = plot_begin(8);
  plot_run(&plot, PLOT_MAIN, APP("<module>:18"), 3);
  uint64_t heartbeat = plot_thread(&plot, PLOT_MAIN, 0);
  for (unsigned beat = 0; beat < 30; beat++) {
    plot_wait(&plot, heartbeat, THREAD APP("beat:7"), 0.0199);
    plot_add(&plot, heartbeat, THREAD APP("beat:7"), ACTIVITY_GIL, 0.08);
    plot_run(&plot, heartbeat, THREAD APP("beat:8"), 0.0001);
  }
  assert_no_finding(&plot);
}

static void a_serial_program_that_once_uses_a_pool(void **state) {
  (void)state;
  struct plot plot = plot_begin(8);
  plot_run(&plot, PLOT_MAIN, APP("<module>:18"), 100);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 0.5);
  plot_run(&plot, plot_worker(&plot, 100), TASK, 0.5);
  plot_run(&plot, plot_worker(&plot, 100), TASK, 0.5);
  assert_no_finding(&plot);
}

static void scripts_in_turn_whose_starts_are_known_roughly(void **state) {
  (void)state;
  struct plot plot = plot_begin(2);
  plot_wait(&plot, PLOT_MAIN, APP("<module>:18") STDLIB("subprocess.py:run:550"), 2.4);
  for (unsigned i = 0; i < 12; i++) {
    plot_run(&plot, plot_script(&plot, 0.2 * i),
             APP("<module>:1") STDLIB("asyncio/__init__.py:<module>:8"), 0.208);
  }
  assert_no_finding(&plot);
}

static void a_servers_workers_that_wait_for_requests(void **state) {
  (void)state;
  struct plot plot = plot_begin(8);
  plot_wait(&plot, PLOT_MAIN, PACKAGE("gunicorn/arbiter.py:Arbiter.sleep:360"), 5);
  const char *serving = PACKAGE("gunicorn/workers/base.py:Worker.init_process:143") APP("app:3");
  for (unsigned i = 0; i < 4; i++) {
    uint64_t worker = plot_worker(&plot, 0);
    plot_wait(&plot, worker, PACKAGE("gunicorn/workers/base.py:Worker.init_process:143"), i);
    plot_run(&plot, worker, serving, 1);
    plot_wait(&plot, worker, PACKAGE("gunicorn/workers/base.py:Worker.init_process:143"), 4 - i);
  }
  assert_no_finding(&plot);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(even_workers_that_leave_cores_free),
      cmocka_unit_test(equal_tasks_that_share_their_cores_unequally),
      cmocka_unit_test(a_worker_that_waits_for_a_core_to_take_its_task),
      cmocka_unit_test(steps_beside_a_build_backend_that_stays_idle),
      cmocka_unit_test(one_worker_more_than_cores),
      cmocka_unit_test(many_workers_on_an_unknown_number_of_cores),
      cmocka_unit_test(a_library_that_uses_every_core_between_maps),
      cmocka_unit_test(a_heartbeat_beside_a_serial_program),
      cmocka_unit_test(a_serial_program_that_once_uses_a_pool),
      cmocka_unit_test(scripts_in_turn_whose_starts_are_known_roughly),
      cmocka_unit_test(a_servers_workers_that_wait_for_requests),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
