/* Time for which a signal stops a process is not the program's fault. */
#include "tests/unit/findings/plot.h"

static void a_stopped_worker_is_no_long_task(void **state) {
  (void)state;
  struct plot plot = plot_begin(2);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 8);
  uint64_t punctual = plot_worker(&plot, 0);
  plot_run(&plot, punctual, TASK, 4);
  plot_wait(&plot, punctual, IDLE, 4);
  uint64_t late = plot_worker(&plot, 0);
  plot_run(&plot, late, TASK, 1);
  plot_add(&plot, late, TASK, ACTIVITY_STOPPED, 4);
  plot_run(&plot, late, TASK, 3);
  assert_no_finding(&plot);
}

static void workers_that_are_stopped_while_they_import_do_not_start_slowly(void **state) {
  (void)state;
  struct plot plot = plot_begin(2);
  plot_add(&plot, PLOT_MAIN, MAPPING, ACTIVITY_STOPPED, 5);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 2);
  for (unsigned i = 0; i < 2; i++) {
    uint64_t worker = plot_worker(&plot, 0);
    plot_add(&plot, worker, SPAWNED IMPORTER, ACTIVITY_STOPPED, 5);
    plot_run(&plot, worker, TASK, 2);
  }
  assert_no_finding(&plot);
}

static void a_stop_of_the_whole_run_neither_hides_a_finding_nor_adds_to_it(void **state) {
  (void)state;
  struct plot plot = plot_begin(2);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 2);
  plot_add(&plot, PLOT_MAIN, MAPPING, ACTIVITY_STOPPED, 20);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 3);
  uint64_t quick = plot_worker(&plot, 0);
  plot_run(&plot, quick, TASK, 1);
  plot_wait(&plot, quick, IDLE, 1);
  plot_add(&plot, quick, IDLE, ACTIVITY_STOPPED, 20);
  plot_wait(&plot, quick, IDLE, 3);
  uint64_t slow = plot_worker(&plot, 0);
  plot_run(&plot, slow, TASK, 2);
  plot_add(&plot, slow, TASK, ACTIVITY_STOPPED, 20);
  plot_run(&plot, slow, TASK, 3);
  assert_finding(&plot, FINDING_IMBALANCE, 2, MAP_LINE, "only 1 of 2");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_stopped_worker_is_no_long_task),
      cmocka_unit_test(workers_that_are_stopped_while_they_import_do_not_start_slowly),
      cmocka_unit_test(a_stop_of_the_whole_run_neither_hides_a_finding_nor_adds_to_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
