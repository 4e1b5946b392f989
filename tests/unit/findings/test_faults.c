#include "tests/unit/findings/plot.h"

static void add_pool(struct plot *plot, unsigned count, double start, double task_seconds) {
  for (unsigned i = 0; i < count; i++) {
    plot_run(plot, plot_worker(plot, start), TASK, task_seconds);
  }
}

static void slow_imports_blame_the_import_line(void **state) {
  (void)state;
  struct plot plot = plot_begin(4);
  plot_run(&plot, PLOT_MAIN, APP("<module>:2") IMPORTER PACKAGE("big/__init__.py:<module>:1"), 3);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 4);
  for (unsigned i = 0; i < 4; i++) {
    uint64_t worker = plot_worker(&plot, 3);
    plot_run(&plot, worker,
             SPAWNED APP("<module>:2") IMPORTER PACKAGE("big/__init__.py:<module>:1"), 3);
    plot_run(&plot, worker, TASK, 1);
  }
  assert_finding(&plot, FINDING_WORKER_STARTUP, 3, 2,
                 "Starting 4 workers, with their imports, took 12.00 s");
}

static void what_workers_repeat_as_they_start_is_no_serial_phase(void **state) {
  (void)state;
  struct plot plot = plot_begin(2);
  plot_run(&plot, PLOT_MAIN, APP("<module>:3") APP("load:9"), 3);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 4);
  for (unsigned i = 0; i < 2; i++) {
    uint64_t worker = plot_worker(&plot, 3);
    plot_run(&plot, worker, SPAWNED APP("<module>:3") APP("load:9"), 3);
    plot_run(&plot, worker, TASK, 1);
  }
  assert_finding(&plot, FINDING_WORKER_STARTUP, 3, 3, "Keep this line out");
}

static void an_initializer_is_start_up(void **state) {
  (void)state;
  struct plot plot = plot_begin(2);
  draft_source(&plot.draft, "/usr/lib/python3.12/multiprocessing/pool.py", 109,
               "        initializer(*initargs)\n");
  plot_wait(&plot, PLOT_MAIN, MAPPING, 3);
  for (unsigned i = 0; i < 2; i++) {
    uint64_t worker = plot_worker(&plot, 0);
    plot_wait(&plot, worker, FORK STDLIB("multiprocessing/pool.py:worker:109") APP("load:9"), 2);
    plot_run(&plot, worker, TASK, 1);
  }
  assert_finding(&plot, FINDING_WORKER_STARTUP, 2, 9, "Keep this line out");
}

static void replaced_workers_blame_the_line_that_starts_them(void **state) {
  (void)state;
  struct plot plot = plot_begin(2);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 5);
  for (unsigned round = 0; round < 5; round++) {
    for (unsigned i = 0; i < 2; i++) {
      uint64_t worker = plot_worker(&plot, round);
      plot_run(&plot, worker, SPAWNED APP("<module>:2") IMPORTER, 0.8);
      plot_run(&plot, worker, TASK, 0.2);
    }
  }
  assert_finding(&plot, FINDING_WORKER_STARTUP, 3.2, POOL_LINE, "Start one pool");
}

static void pickling_blames_the_line_that_maps(void **state) {
  (void)state;
  struct plot plot = plot_begin(4);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 4);
  plot_run(&plot, plot_thread(&plot, PLOT_MAIN, 0),
           THREAD STDLIB("multiprocessing/reduction.py:ForkingPickler.dumps:51")
               APP("Table.__getstate__:12"),
           3);
  for (unsigned i = 0; i < 4; i++) {
    uint64_t worker = plot_worker(&plot, 0);
    plot_wait(&plot, worker, IDLE, 3);
    plot_run(&plot, worker, TASK, 1);
  }
  assert_finding(&plot, FINDING_SERIALIZATION, 3, MAP_LINE, "took 3.00 s of CPU, for 4.0");
}

static void add_straggler(struct plot *plot) {
  plot_wait(plot, PLOT_MAIN, MAPPING, 5 * plot->slowdown);
  plot_run(plot, plot_worker(plot, 0), TASK, 5);
  add_pool(plot, 3, 0, 1);
}

static void a_long_task_costs_what_sharing_it_would_save(void **state) {
  (void)state;
  struct plot plot = plot_begin(16);
  add_straggler(&plot);
  assert_finding(&plot, FINDING_IMBALANCE, 3, MAP_LINE, "only 1 of 4 workers had a task, in work");
}

static void a_busy_machine_does_not_change_the_cost(void **state) {
  (void)state;
  struct plot plot = plot_begin(16);
  plot.slowdown = 6;
  add_straggler(&plot);
  assert_finding(&plot, FINDING_IMBALANCE, 3, MAP_LINE, "only 1 of 4");
}

static void a_serial_phase_blames_the_call_of_shared_code(void **state) {
  (void)state;
  struct plot plot = plot_begin(4);
  plot_run(&plot, PLOT_MAIN, APP("<module>:18") APP("prepare:14") APP("work:5"), 4);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 1);
  add_pool(&plot, 4, 4, 1);
  assert_finding(&plot, FINDING_SERIAL_PHASE, 3, 14, "its 4 workers");
}

static void threads_at_the_gil_cost_only_the_free_cores(void **state) {
  (void)state;
  struct plot plot = plot_begin(2);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 4);
  for (unsigned i = 0; i < 4; i++) {
    uint64_t thread = plot_thread(&plot, PLOT_MAIN, 0);
    for (unsigned turn = 0; turn < 40; turn++) {
      plot_add(&plot, thread, THREAD_TASK, turn % 4 == i ? ACTIVITY_PYTHON : ACTIVITY_GIL, 0.1);
    }
  }
  assert_finding(&plot, FINDING_GIL, 2, 5, "4 threads waited");
}

static void library_threads_blame_the_line_that_calls_the_library(void **state) {
  (void)state;
  struct plot plot = plot_begin(4);
  plot.slowdown = 4;
  plot_wait(&plot, PLOT_MAIN, MAPPING, 4);
  for (unsigned i = 0; i < 4; i++) {
    uint64_t worker = plot_worker(&plot, 0);
    plot_add(&plot, worker, TASK, ACTIVITY_NATIVE, 1);
    for (unsigned j = 0; j < 3; j++) {
      plot_add(&plot, plot_thread(&plot, worker, 0), NATIVE("libgomp.so.1:[libgomp threads]:0"),
               ACTIVITY_NATIVE, 1);
    }
  }
  assert_finding(&plot, FINDING_OVERSUBSCRIPTION, 3, 5, "16 threads competed for 4 cores, 12 of");
}

static void a_containers_quota_limits_the_cores(void **state) {
  (void)state;
  struct plot plot = plot_begin(8);
  plot.quota_millicores = 2000;
  plot.slowdown = 4;
  plot_wait(&plot, PLOT_MAIN, MAPPING, 4);
  add_pool(&plot, 8, 0, 1);
  /* The cores are as busy with fewer workers, and these took no time to start. */
  assert_finding(&plot, FINDING_OVERSUBSCRIPTION, 0, POOL_LINE, "8 threads competed for 2 cores.");
}

static void the_largest_comes_first(void **state) {
  (void)state;
  struct plot plot = plot_begin(4);
  plot_run(&plot, PLOT_MAIN, APP("<module>:18"), 6);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 5);
  add_pool(&plot, 1, 6, 5);
  add_pool(&plot, 3, 6, 1);
  struct findings findings = plot_finish(&plot);
  assert_int_equal(findings.count, 2);
  assert_int_equal(findings.items[0].kind, FINDING_SERIAL_PHASE);
  assert_int_equal(findings.items[1].kind, FINDING_IMBALANCE);
  findings_free(&findings);
}

static void different_scripts_that_run_side_by_side_can_be_uneven(void **state) {
  (void)state;
  struct plot plot = plot_begin(2);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 5);
  plot_run(&plot, plot_named_script(&plot, "short.py", 0), APP("work:5"), 1);
  plot_run(&plot, plot_named_script(&plot, "long.py", 0), APP("work:5"), 5);
  assert_finding(&plot, FINDING_IMBALANCE, 2, MAP_LINE, "1 of 2 workers");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(different_scripts_that_run_side_by_side_can_be_uneven),
      cmocka_unit_test(slow_imports_blame_the_import_line),
      cmocka_unit_test(what_workers_repeat_as_they_start_is_no_serial_phase),
      cmocka_unit_test(an_initializer_is_start_up),
      cmocka_unit_test(replaced_workers_blame_the_line_that_starts_them),
      cmocka_unit_test(pickling_blames_the_line_that_maps),
      cmocka_unit_test(a_long_task_costs_what_sharing_it_would_save),
      cmocka_unit_test(a_busy_machine_does_not_change_the_cost),
      cmocka_unit_test(a_serial_phase_blames_the_call_of_shared_code),
      cmocka_unit_test(threads_at_the_gil_cost_only_the_free_cores),
      cmocka_unit_test(library_threads_blame_the_line_that_calls_the_library),
      cmocka_unit_test(a_containers_quota_limits_the_cores),
      cmocka_unit_test(the_largest_comes_first),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
