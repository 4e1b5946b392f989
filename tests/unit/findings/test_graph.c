/* The critical path and the replay, on drafted runs whose answers can be worked out by hand. */
#include <stdlib.h>

#include "profiler/report/graph/path.h"
#include "profiler/report/graph/replay.h"
#include "tests/unit/findings/plot.h"

#define IN_LOCK IN_POOL APP("work:7")
#define AT_LOCK IN_POOL APP("work:6")

struct subject {
  struct profile profile;
  struct code_index code;
  struct roles roles;
  struct place *places;
  struct graph graph;
};

static void begin(struct subject *subject, struct plot *plot) {
  subject->profile = plot_read(plot);
  assert_true(code_index_build(&subject->code, &subject->profile));
  assert_true(roles_assign(&subject->roles, &subject->profile, &subject->code));
  subject->places = places_find(&subject->profile, &subject->code, &subject->roles);
  assert_true(graph_build(&subject->graph, &subject->profile, &subject->roles, subject->places));
}

static void end(struct subject *subject) {
  graph_free(&subject->graph);
  free(subject->places);
  roles_free(&subject->roles);
  code_index_free(&subject->code);
  profile_free(&subject->profile);
}

static uint32_t line_of(const struct subject *subject, const struct node *node) {
  uint32_t frame = node != NULL ? subject->places[node->stack].inner_frame : 0;
  return frame != 0 ? profile_stack(&subject->profile, frame)->line : 0;
}

static void assert_near(double time_us, double seconds) {
  assert_in_range((uint64_t)time_us, (uint64_t)(seconds * 0.99e6),
                  (uint64_t)(seconds * 1.01e6) + 10);
}

static void assert_on_path(const struct subject *subject, uint32_t line, double seconds) {
  struct path path;
  uint64_t time_us = 0;
  uint64_t line_us = 0;
  assert_true(path_find(&path, &subject->graph));
  for (size_t i = 0; i < path.count; i++) {
    assert_int_equal(path.legs[i].start_us, time_us);
    line_us += line_of(subject, path.legs[i].node) == line ? path.legs[i].end_us - time_us : 0;
    time_us = path.legs[i].end_us;
  }
  assert_int_equal(time_us, profile_elapsed_us(&subject->profile));
  assert_near((double)line_us, seconds);
  path_free(&path);
}

/* With this many cores and workers, and the work on `line` twice as fast. */
static void assert_replay(const struct subject *subject, double cores, uint32_t workers,
                          uint32_t line, double seconds) {
  const struct graph *graph = &subject->graph;
  struct scenario scenario;
  struct replay_result result;
  assert_true(scenario_begin(&scenario, graph, cores));
  scenario.workers[0] = workers;
  for (uint32_t i = 0; i < graph->node_count; i++) {
    scenario.nodes[i].factor = line != 0 && line_of(subject, &graph->nodes[i]) == line ? 0.5F : 1;
  }
  assert_true(replay_run(graph, &scenario, &result));
  assert_int_equal(result.stall_count, 0);
  assert_near(result.elapsed_us, seconds);
  scenario_free(&scenario);
}

/* A second of set-up, eight tasks of a second on two workers, and a second to finish. */
static struct plot plot_map(enum activity activity, bool has_threads) {
  struct plot plot = plot_begin(2);
  plot_run(&plot, PLOT_MAIN, APP("<module>:10"), 1);
  plot_wait(&plot, PLOT_MAIN, MAPPING, has_threads ? 8 : 4);
  plot_run(&plot, PLOT_MAIN, APP("<module>:30"), 1);
  plot.slowdown = has_threads ? 2 : 1;
  for (int worker = 0; worker < 2; worker++) {
    uint64_t thread = has_threads ? plot_thread(&plot, PLOT_MAIN, 1) : plot_worker(&plot, 1);
    for (int task = 0; task < 4; task++) {
      plot_task(&plot, thread, has_threads ? THREAD_TASK : TASK, activity, 1, 1);
    }
  }
  return plot;
}

static void tasks_are_shared_out_as_far_as_there_are_cores(void **state) {
  (void)state;
  struct subject subject;
  struct plot plot = plot_map(ACTIVITY_PYTHON, false);
  begin(&subject, &plot);
  assert_on_path(&subject, 5, 4);
  assert_on_path(&subject, MAP_LINE, 0);
  assert_replay(&subject, 2, 2, 0, 6);
  assert_replay(&subject, 2, 1, 0, 10);
  assert_replay(&subject, 2, 8, 0, 6);
  assert_replay(&subject, 1, 2, 0, 10);
  assert_replay(&subject, 8, 3, 0, 5);
  assert_replay(&subject, 8, 8, 0, 3);
  assert_replay(&subject, 2, 2, 5, 4);
  end(&subject);
}

static void tasks_that_sleep_need_no_core(void **state) {
  (void)state;
  struct subject subject;
  struct plot plot = plot_map(ACTIVITY_BLOCKED, false);
  begin(&subject, &plot);
  assert_replay(&subject, 1, 8, 0, 3);
  end(&subject);
}

static void threads_share_the_gil(void **state) {
  (void)state;
  struct subject subject;
  struct plot plot = plot_map(ACTIVITY_PYTHON, true);
  begin(&subject, &plot);
  assert_replay(&subject, 8, 8, 0, 10);
  end(&subject);
}

static void tasks_that_are_submitted_one_at_a_time_gain_nothing_from_workers(void **state) {
  (void)state;
  struct subject subject;
  struct plot plot = plot_begin(2);
  uint64_t workers[] = {plot_worker(&plot, 0), plot_worker(&plot, 0)};
  for (int task = 0; task < 4; task++) {
    plot_run(&plot, PLOT_MAIN, APP("<module>:10"), 0.1);
    plot_wait(&plot, PLOT_MAIN, MAPPING, 1);
    plot_wait(&plot, workers[task % 2], IDLE, 0.1);
    plot_task(&plot, workers[task % 2], TASK, ACTIVITY_PYTHON, 1, 1.1 * task + 0.1);
    plot_wait(&plot, workers[1 - task % 2], IDLE, 1.1);
  }
  begin(&subject, &plot);
  assert_on_path(&subject, 10, 0.4);
  assert_on_path(&subject, 5, 4);
  assert_replay(&subject, 8, 8, 0, 4.4);
  assert_replay(&subject, 8, 8, 5, 2.4);
  end(&subject);
}

static void a_lock_holds_any_number_of_workers_up(void **state) {
  (void)state;
  struct subject subject;
  struct plot plot = plot_begin(2);
  uint64_t first = plot_worker(&plot, 0);
  uint64_t second = plot_worker(&plot, 0);
  plot_wait(&plot, PLOT_MAIN, MAPPING, 2);
  plot_task(&plot, first, IN_LOCK, ACTIVITY_BLOCKED, 1, 0);
  plot_wait(&plot, first, IDLE, 1);
  plot_wait_for(&plot, second, AT_LOCK, 1, TARGET_LOCK, first, 1);
  plot_task(&plot, second, IN_LOCK, ACTIVITY_BLOCKED, 1, 0);
  begin(&subject, &plot);
  assert_on_path(&subject, 7, 2);
  assert_replay(&subject, 8, 8, 0, 2);
  assert_replay(&subject, 8, 8, 7, 1);
  end(&subject);
}

/* The consumer's work is hidden behind the producer's, but for its last item. */
static void the_path_follows_a_queue_to_its_producer(void **state) {
  (void)state;
  struct subject subject;
  struct plot plot = plot_begin(2);
  uint64_t producer = plot_worker(&plot, 0);
  for (int item = 0; item < 4; item++) {
    plot_wait(&plot, producer, STARTING_POOL FORK APP("produce:3"), 1);
    plot_wait_for(&plot, PLOT_MAIN, APP("<module>:11") STDLIB("queue.py:Queue.get:171"),
                  item == 0 ? 1 : 0.4, TARGET_QUEUE, producer, 0);
    plot_run(&plot, PLOT_MAIN, APP("<module>:12"), 0.6);
  }
  begin(&subject, &plot);
  assert_on_path(&subject, 3, 4);
  assert_on_path(&subject, 12, 0.6);
  assert_replay(&subject, 2, 0, 12, 4.3);
  assert_replay(&subject, 2, 0, 3, 2.9);
  end(&subject);
}

/* The second join found its child gone, and so left no record. */
static void a_faster_child_uncovers_the_next_slowest(void **state) {
  (void)state;
  struct subject subject;
  struct plot plot = plot_begin(2);
  uint64_t slow = plot_worker(&plot, 0);
  plot_run(&plot, slow, STARTING_POOL FORK APP("slow:3"), 4);
  plot_run(&plot, plot_worker(&plot, 0), STARTING_POOL FORK APP("other:8"), 3);
  plot_wait_for(&plot, PLOT_MAIN, APP("<module>:11"), 4, TARGET_CHILD, slow, 0);
  plot_run(&plot, PLOT_MAIN, APP("<module>:12"), 1);
  begin(&subject, &plot);
  assert_on_path(&subject, 8, 0);
  assert_replay(&subject, 2, 0, 3, 4);
  assert_replay(&subject, 2, 0, 8, 5);
  end(&subject);
}

/* The wait lasted a second, but its last 20 ms were charged in the middle of the work after it. */
static void work_that_samples_put_inside_a_wait_stays_work(void **state) {
  (void)state;
  const char *getting = APP("<module>:11") STDLIB("queue.py:Queue.get:171");
  struct subject subject;
  struct plot plot = plot_begin(2);
  uint64_t producer = plot_worker(&plot, 0);
  uint64_t context = draft_plain_context(&plot.draft, draft_stack(&plot.draft, 0, getting));
  plot_wait(&plot, producer, STARTING_POOL FORK APP("produce:3"), 1);
  plot_wait(&plot, PLOT_MAIN, getting, 0.98);
  plot_run(&plot, PLOT_MAIN, APP("<module>:12"), 0.05);
  plot_wait(&plot, PLOT_MAIN, getting, 0.02);
  plot_run(&plot, PLOT_MAIN, APP("<module>:12"), 0.05);
  DRAFT_ADD(&plot.draft, RECORD_WAIT,
            .wait = {PLOT_MAIN, context, 0, 1, 0, SECOND, .outcome = WAIT_SATISFIED});
  DRAFT_ADD(&plot.draft, RECORD_RELEASE, .release = {producer, 0, 1, SECOND, 0});
  begin(&subject, &plot);
  assert_on_path(&subject, 12, 0.1);
  end(&subject);
}

static void tasks_of_a_process_that_is_not_profiled_are_left_out(void **state) {
  (void)state;
  struct subject subject;
  struct plot plot = plot_map(ACTIVITY_PYTHON, false);
  DRAFT_ADD(&plot.draft, RECORD_REVISION,
            .revision = {3, PROCESS_ORIGIN_FORK, .kind = PROCESS_KIND_UNPROFILED});
  begin(&subject, &plot);
  assert_int_equal(subject.graph.task_count, 4);
  assert_replay(&subject, 2, 1, 0, 6);
  end(&subject);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(tasks_are_shared_out_as_far_as_there_are_cores),
      cmocka_unit_test(tasks_that_sleep_need_no_core),
      cmocka_unit_test(threads_share_the_gil),
      cmocka_unit_test(tasks_that_are_submitted_one_at_a_time_gain_nothing_from_workers),
      cmocka_unit_test(a_lock_holds_any_number_of_workers_up),
      cmocka_unit_test(the_path_follows_a_queue_to_its_producer),
      cmocka_unit_test(a_faster_child_uncovers_the_next_slowest),
      cmocka_unit_test(work_that_samples_put_inside_a_wait_stays_work),
      cmocka_unit_test(tasks_of_a_process_that_is_not_profiled_are_left_out),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
