/* Faults that lie in how a program waits: for each item, for each task, or before it hands any out.
 */
#include "tests/unit/findings/plot.h"

#define READING STDLIB("socket.py:SocketIO.readinto:706")
#define ASKING APP("<module>:31") STDLIB("http/client.py:HTTPConnection.getresponse:1390") READING
#define DOWNLOADING APP("<module>:31") STDLIB("http/client.py:HTTPResponse.read:481") READING
#define CALLING_PROXY TASK STDLIB("multiprocessing/managers.py:BaseProxy._callmethod:822")

static struct plot ask_server(const char *source, const char *frames) {
  struct plot plot = plot_begin(2);
  struct draft *draft = &plot.draft;
  draft_source(draft, DRAFT_FOLDER "/app.py", 30, source);
  uint64_t context = draft_plain_context(draft, draft_stack(draft, 0, frames));
  uint64_t target = DRAFT_ADD(draft, RECORD_WAIT_TARGET, .wait_target.kind = TARGET_REMOTE);
  for (unsigned i = 0; i < 20; i++) {
    uint64_t began_us = plot.ends_us[PLOT_MAIN];
    plot_wait(&plot, PLOT_MAIN, frames, 0.1);
    DRAFT_ADD(draft, RECORD_WAIT,
              .wait = {PLOT_MAIN, context, target, 0, began_us, plot.ends_us[PLOT_MAIN],
                       .outcome = WAIT_SATISFIED});
    plot_run(&plot, PLOT_MAIN, APP("<module>:32"), 0.05);
  }
  return plot;
}

static void a_request_for_each_item_is_a_round_trip(void **state) {
  (void)state;
  struct plot plot = ask_server("for key in keys:\n    price = ask(key)\n", ASKING);
  assert_finding(&plot, FINDING_ROUND_TRIPS, 2, 31, "many items in one call");
  plot = ask_server("prices = [\n    ask(key)\n    for key in keys\n", ASKING);
  assert_finding(&plot, FINDING_ROUND_TRIPS, 2, 31, "many items in one call");
}

static void paging_streaming_and_downloading_are_no_round_trips(void **state) {
  (void)state;
  struct plot plot = ask_server("while page:\n    page = ask(page.next)\n", ASKING);
  assert_no_finding(&plot);
  plot = ask_server("with feed() as events:\n    for event in events:  # waits\n", ASKING);
  assert_no_finding(&plot);
  plot = ask_server("for url in urls:\n    data = ask(url).read()\n", DOWNLOADING);
  assert_no_finding(&plot);
}

static void a_proxys_calls_are_round_trips_and_no_pickling(void **state) {
  (void)state;
  struct plot plot = plot_begin(2);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 4);
  for (unsigned i = 0; i < 2; i++) {
    uint64_t worker = plot_worker(&plot, 0);
    plot_run(&plot, worker, CALLING_PROXY, 1);
    plot_wait(&plot, worker, CALLING_PROXY, 2);
    plot_run(&plot, worker, TASK, 1);
  }
  assert_finding(&plot, FINDING_ROUND_TRIPS, 3, 5, "local copy");
}

/* Eight tasks of a second on two workers, each submitted when the last has ended. */
static struct plot take_turns(const char *source) {
  struct plot plot = plot_begin(2);
  draft_source(&plot.draft, DRAFT_FOLDER "/app.py", POOL_LINE, source);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 8);
  const uint64_t workers[] = {plot_worker(&plot, 0), plot_worker(&plot, 0)};
  for (unsigned i = 0; i < 8; i++) {
    plot_task(&plot, workers[i % 2], TASK, ACTIVITY_PYTHON, 1, i);
    plot_wait(&plot, workers[1 - i % 2], IDLE, 1);
  }
  return plot;
}

static void tasks_that_are_waited_for_in_turn_are_not_uneven(void **state) {
  (void)state;
  struct plot plot = take_turns("for item in items:\n    pool.apply(work, [item])\n");
  assert_finding(&plot, FINDING_ONE_AT_A_TIME, 4, MAP_LINE, "Submit them all first");
}

static struct plot queue_for_one_worker(unsigned core_count) {
  struct plot plot = plot_begin(core_count);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 8);
  uint64_t worker = plot_worker(&plot, 0);
  for (unsigned i = 0; i < 8; i++) {
    plot_task(&plot, worker, TASK, ACTIVITY_PYTHON, 1, 0);
  }
  return plot;
}

static void workers_that_have_all_cores_are_too_few_only_since_they_wait(void **state) {
  (void)state;
  struct plot plot = plot_begin(1);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 8);
  uint64_t worker = plot_worker(&plot, 0);
  for (unsigned i = 0; i < 8; i++) {
    plot_task(&plot, worker, TASK, ACTIVITY_PYTHON, 0.55, 0);
    plot_task(&plot, worker, TASK, ACTIVITY_BLOCKED, 0.45, 0);
  }
  assert_finding(&plot, FINDING_FEW_WORKERS, 8 * 0.45, POOL_LINE, "waited for 45% of the time");
}

static void tasks_that_compute_get_as_many_workers_as_cores(void **state) {
  (void)state;
  struct plot plot = queue_for_one_worker(4);
  assert_finding(&plot, FINDING_FEW_WORKERS, 6, POOL_LINE, "Use 4 workers");
  plot = queue_for_one_worker(1);
  assert_no_finding(&plot);
}

static struct plot download_first(double task_seconds) {
  struct plot plot = plot_begin(4);
  plot_wait(&plot, PLOT_MAIN, DOWNLOADING, 4);
  plot_wait(&plot, PLOT_MAIN, MAPPING, task_seconds);
  for (unsigned i = 0; i < 4; i++) {
    plot_run(&plot, plot_worker(&plot, 4), TASK, task_seconds);
  }
  return plot;
}

static void a_download_overlaps_with_long_tasks_and_is_shared_among_brief_ones(void **state) {
  (void)state;
  struct plot plot = download_first(2);
  assert_finding(&plot, FINDING_SERIAL_PHASE, 2, 31, "Overlap this wait");
  plot = download_first(0.2);
  assert_finding(&plot, FINDING_SERIAL_PHASE, 3, 31, "its own piece");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_request_for_each_item_is_a_round_trip),
      cmocka_unit_test(paging_streaming_and_downloading_are_no_round_trips),
      cmocka_unit_test(a_proxys_calls_are_round_trips_and_no_pickling),
      cmocka_unit_test(tasks_that_are_waited_for_in_turn_are_not_uneven),
      cmocka_unit_test(workers_that_have_all_cores_are_too_few_only_since_they_wait),
      cmocka_unit_test(tasks_that_compute_get_as_many_workers_as_cores),
      cmocka_unit_test(a_download_overlaps_with_long_tasks_and_is_shared_among_brief_ones),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
