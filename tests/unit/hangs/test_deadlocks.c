#include <stdlib.h>

#include "profiler/model/signals.h"
#include "tests/unit/hangs/scene.h"

#define FEEDER THREAD STDLIB("multiprocessing/queues.py:Queue._feed:250")
#define POOL_THREAD THREAD STDLIB("concurrent/futures/thread.py:_worker:83")
#define SOURCE                                                                                     \
  "def main():\n"                                                                                  \
  "    child.join()\n"                                                                             \
  "def heartbeat():\n"                                                                             \
  "    sleep(settings.get('period')); sys.stdout.flush()\n"                                        \
  "def drain():\n"                                                                                 \
  "    sleep(9); take_item()\n"                                                                    \
  "def take_item():\n"                                                                             \
  "    items.get()\n"                                                                              \
  "def finish():\n"                                                                                \
  "    sleep(9); lock.release()\n"                                                                 \
  "def task():\n"                                                                                  \
  "    pool.submit(inner).result()\n"                                                              \
  "def again():\n"                                                                                 \
  "    with lock:\n"                                                                               \
  "        with open(path) as file:\n"                                                             \
  "            lock.acquire()\n"

static const struct actor heartbeat = {THREAD APP("heartbeat:4"), .process = 1};
static const struct actor debit = {THREAD APP("debit:20") APP("acquire:30"), TARGET_LOCK,
                                   .holder = 3, .process = 1, .name = "debit"};
static const struct actor credit = {THREAD APP("credit:25") APP("acquire:30"), TARGET_LOCK,
                                    .holder = 2, .process = 1, .name = "credit"};
static const struct actor joins_debit = {APP("main:2"), TARGET_THREAD, .holder = 2};
static const struct actor joins_child = {APP("main:2"), TARGET_CHILD, .processes = {2}};

static const char *tell(struct draft draft) {
  draft_source(&draft, DRAFT_FOLDER "/app.py", 1, SOURCE);
  return scene_tell(draft);
}

static void locks_in_opposite_orders_are_told_step_by_step(void **state) {
  (void)state;
  assert_string_equal(
      tell(SCENE(joins_debit, debit, credit, heartbeat)),
      "Thread debit at app.py:30 (called from line 20) waits for the lock that thread credit "
      "holds, taken at app.py:99. Thread credit at app.py:30 (called from line 25) waits for the "
      "lock that thread debit holds, taken at app.py:99. The main thread at app.py:2 is stuck "
      "behind this. Take these locks in the same order everywhere.\n");
}

static void the_summary_leads_with_it_and_names_the_test(void **state) {
  (void)state;
  struct actor test = joins_debit;
  test.label = "test_bank.py::test_transfer";
  struct draft draft = SCENE(test, debit, credit);
  const char *text = render(&draft, (struct report_options){0});
  assert_ptr_equal(assert_line(text, "Deadlock in test_bank.py::test_transfer, stuck for 9.00 s"),
                   strstr(text, "\n\n") + 2);
  free(draft.data);
}

static void a_cycle_that_somebody_can_leave_is_none(void **state) {
  (void)state;
  struct actor other = credit;
  other.flags = WAIT_HAS_TIMEOUT;
  assert_string_equal(tell(SCENE(joins_debit, debit, other)), "");
  other = credit;
  other.holder = 0;
  assert_string_equal(tell(SCENE(joins_debit, debit, other)), "");
  other.kind = TARGET_SLEEP;
  assert_string_equal(tell(SCENE(joins_debit, debit, other)), "");
  other = credit;
  other.activity = ACTIVITY_STOPPED;
  assert_string_equal(tell(SCENE(joins_debit, debit, other)), "");
}

static void idle_workers_are_not_stuck(void **state) {
  (void)state;
  struct actor thread = {THREAD APP("take_item:8"), TARGET_QUEUE, .processes = {1}, .process = 1};
  struct actor process = {FORK APP("take_item:8"), TARGET_QUEUE, .processes = {1, 2}};
  assert_string_equal(tell(SCENE(joins_debit, thread)), "");
  assert_string_equal(tell(SCENE(joins_child, process)), "");
  assert_string_equal(tell(SCENE({APP("main:2"), TARGET_EVENT, .processes = {1}})), "");
  assert_string_equal(tell(SCENE({APP("main:2"), TARGET_PIPE, .processes = {1}})), "");
}

static void it_is_judged_before_the_interruption_that_broke_it(void **state) {
  (void)state;
  struct actor first = debit;
  struct actor second = credit;
  first.outcome = WAIT_INTERRUPTED;
  first.ended_us = 5 * SECOND;
  second.outcome = WAIT_SATISFIED;
  second.ended_us = 5 * SECOND + 100;
  /* A poll finds the lock released, just before its waiter wakes. */
  struct draft draft = SCENE(joins_debit, first, second);
  DRAFT_ADD(&draft, RECORD_BLOCKERS, .blockers = {.thread = 3, .began_us = SECOND});
  assert_line(tell(draft), "Thread debit*Thread credit*same order");
  draft = SCENE(joins_debit, debit, credit);
  DRAFT_ADD(&draft, RECORD_BLOCKERS, .blockers = {.thread = 3, .began_us = SECOND});
  assert_string_equal(tell(draft), "");
  first.outcome = WAIT_SATISFIED;
  assert_string_equal(tell(SCENE(joins_debit, first, second)), "");
  /* The signal cuts the child's write short, and the parent takes seconds to go. */
  draft = SCENE(joins_child, {FORK APP("task:12"), TARGET_PIPE, .processes = {1},
                              .flags = WAIT_WANTS_ROOM, WAIT_SATISFIED, 5 * SECOND});
  DRAFT_ADD(&draft, RECORD_EVENT,
            .event = {EVENT_INTERRUPTED, 5 * SECOND, 1, .value = SIGNAL_INTERRUPT});
  scene_end(&draft, 1, 8 * SECOND, 0, 1);
  assert_line(tell(draft), "waits for room in a pipe*communicate");
}

static void a_thread_waits_for_its_own_lock_unless_another_will_release_it(void **state) {
  (void)state;
  struct actor main = {APP("again:16"), TARGET_LOCK, .processes = {1}};
  assert_line(tell(SCENE(main, heartbeat)),
              "The main thread*it holds itself, probably taken at app.py:14.*RLock");
  assert_string_equal(tell(SCENE(main, {THREAD APP("finish:10"), .process = 1})), "");
  main.frames = APP("again:16") PACKAGE("trio/_thread_cache.py:wait_for_job:1");
  assert_string_equal(tell(SCENE(main)), "");
  main.frames = APP("take_item:8");
  assert_string_equal(tell(SCENE(main)), "");
}

static void a_lock_outlives_its_holder(void **state) {
  (void)state;
  struct actor child = {FORK APP("task:12"), TARGET_LOCK, .holder = 3,
                        .flags = WAIT_IS_HELD_ACROSS_FORK};
  assert_line(tell(SCENE(joins_child, child, heartbeat)),
              "Worker 1002*of the main process held during the fork at app.py:1,*main process at "
              "app.py:2 is stuck");
  struct actor main = {APP("main:2"), TARGET_LOCK, .holder = 2};
  struct draft draft = SCENE(main, {.frames = FORK APP("task:12")});
  scene_end(&draft, 2, 2 * SECOND, SIGNAL_KILL, 0);
  assert_line(tell(draft), "worker 1002 held when it was killed by SIGKILL, taken at app.py:99");
  draft = SCENE(main, {.frames = FORK APP("task:12")});
  DRAFT_ADD(&draft, RECORD_EVENT,
            .event = {EVENT_INTERRUPTED, SECOND, 1, .value = SIGNAL_INTERRUPT});
  scene_end(&draft, 2, 2 * SECOND, 0, 1);
  scene_end(&draft, 1, 5 * SECOND, SIGNAL_KILL, 0);
  assert_string_equal(tell(draft), "");
  assert_string_equal(tell(SCENE(main, {.frames = FORK APP("task:12")})), "");
}

static void a_full_queue_is_a_deadlock_unless_somebody_is_going_to_read_it(void **state) {
  (void)state;
  struct actor child = {FORK, TARGET_THREAD, .holder = 4};
  struct actor sibling = {.frames = FORK APP("heartbeat:4")};
  struct actor feeder = {
      FEEDER,       TARGET_QUEUE,    .processes = {1, 2, 3}, .flags = WAIT_WANTS_ROOM,
      .process = 2, .name = "feeder"};
  assert_line(tell(SCENE(joins_child, child, sibling, feeder, heartbeat)),
              "The main process at app.py:2 waits for worker 1002 to end.*Thread feeder of worker "
              "1002*waits for room in a queue that the main process does not read. Get all items");
  struct actor drain = {THREAD APP("drain:6"), .process = 1};
  assert_string_equal(tell(SCENE(joins_child, child, sibling, feeder, drain)), "");
  assert_string_equal(tell(SCENE({.frames = APP("main:2")}, child, sibling, feeder)), "");
  sibling.frames = FORK APP("drain:6");
  assert_string_equal(tell(SCENE(joins_child, child, sibling, feeder)), "");
  sibling.frames = FORK APP("heartbeat:4");
  feeder.processes[2] = 77; /* Outside the run. */
  assert_string_equal(tell(SCENE(joins_child, child, sibling, feeder)), "");
}

static void tasks_block_their_pool_only_if_no_worker_can_go_on(void **state) {
  (void)state;
  struct actor main = {APP("main:2"), .kind = TARGET_FUTURE};
  struct actor task = {POOL_THREAD APP("task:12"), TARGET_FUTURE, .process = 1, .name = "pool_0"};
  struct actor idle = {POOL_THREAD, TARGET_QUEUE, .process = 1};
  assert_line(tell(SCENE(main, task, task, idle, heartbeat)),
              "pool_0 at app.py:12 waits for another task*pool_0 at*main thread*outside the pool");
  assert_string_equal(tell(SCENE(main, task, {POOL_THREAD APP("heartbeat:4"), .process = 1})), "");
  assert_string_equal(tell(SCENE(main, {.frames = FORK POOL_WORKER APP("heartbeat:4")}, task)), "");
}

static void many_threads_make_a_short_story(void **state) {
  (void)state;
  enum {
    COUNT = 3001
  };
  struct actor *actors = calloc(COUNT, sizeof(*actors));
  actors[0] = joins_debit;
  for (size_t i = 1; i < COUNT; i++) {
    actors[i] = debit;
    actors[i].holder = i % 2 == 1 ? i + 2 : i;
  }
  assert_line(tell(scene_draft(actors, COUNT)), "1499 more are stuck in the same way.");
  for (size_t i = 1; i < COUNT; i++) {
    actors[i].holder = i + 1 < COUNT ? i + 2 : 2;
  }
  assert_line(tell(scene_draft(actors, COUNT)), "2994 more are part of it.");
  free(actors);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(locks_in_opposite_orders_are_told_step_by_step),
      cmocka_unit_test(the_summary_leads_with_it_and_names_the_test),
      cmocka_unit_test(a_cycle_that_somebody_can_leave_is_none),
      cmocka_unit_test(idle_workers_are_not_stuck),
      cmocka_unit_test(it_is_judged_before_the_interruption_that_broke_it),
      cmocka_unit_test(a_thread_waits_for_its_own_lock_unless_another_will_release_it),
      cmocka_unit_test(a_lock_outlives_its_holder),
      cmocka_unit_test(a_full_queue_is_a_deadlock_unless_somebody_is_going_to_read_it),
      cmocka_unit_test(tasks_block_their_pool_only_if_no_worker_can_go_on),
      cmocka_unit_test(many_threads_make_a_short_story),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
