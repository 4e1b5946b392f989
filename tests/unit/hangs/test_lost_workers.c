#include "profiler/model/signals.h"
#include "tests/unit/hangs/scene.h"

#define IN_TASK FORK POOL_WORKER APP("work:5")

static const struct actor maps = {APP("main:2"), .kind = TARGET_FUTURE};
static const struct actor sleeps = {APP("main:2"), .kind = TARGET_SLEEP};
static const struct actor pool_worker = {.frames = IN_TASK};
static const struct actor plain_worker = {.frames = FORK APP("work:5")};

/* Worker 2 ends after two seconds. If `caller` is not 0, that process asked for it in `frames`. */
static struct draft lose(struct draft draft, uint64_t signal, uint64_t status, uint64_t caller,
                         const char *frames) {
  if (caller != 0) {
    uint64_t context = add_context(&draft, frames, 0, 0);
    DRAFT_ADD(&draft, RECORD_EVENT,
              .event = {.kind = EVENT_END_CALL,
                        .time_us = 2 * SECOND,
                        .process = caller,
                        .context = context,
                        .value = signal,
                        .id = caller != 2 ? PID(2) : 0});
  }
  scene_end(&draft, 2, 2 * SECOND, signal, status);
  return draft;
}

static void a_worker_that_ends_itself_gives_the_very_line(void **state) {
  (void)state;
  const char *call = FORK POOL_WORKER APP("work:7");
  assert_string_equal(
      scene_tell(lose(SCENE(maps, pool_worker), 0, 3, 2, call)),
      "Worker 1002 (multiprocessing pool worker) exited with status 3 in a task at app.py:7. The "
      "main process at app.py:2 still waits for the result. Raise an Exception instead of ending "
      "the worker, so that the error reaches whoever waits.\n");
  assert_line(scene_tell(lose(SCENE(sleeps, pool_worker), SIGNAL_KILL, 0, 2, call)),
              "was killed by SIGKILL in a task at app.py:7. Raise");
  assert_line(scene_tell(lose(SCENE(sleeps, pool_worker), 0, 0, 2, call)), "status 0");
  assert_string_equal(scene_tell(lose(SCENE(sleeps, plain_worker), 0, 0, 2, FORK APP("work:7"))),
                      "");
}

static void one_that_is_killed_gives_its_last_sample(void **state) {
  (void)state;
  assert_line(scene_tell(lose(SCENE(maps, pool_worker), SIGNAL_TERMINATE, 0, 0, NULL)),
              "SIGTERM. It was last seen in a task at app.py:5.*still waits*ProcessPoolExecutor");
  struct actor gets = {APP("main:2"), .kind = TARGET_QUEUE};
  assert_line(scene_tell(lose(SCENE(gets, plain_worker), SIGNAL_KILL, 0, 0, NULL)),
              "still waits for a queue.*exitcode");
  assert_line(scene_tell(lose(SCENE(maps, pool_worker), SIGNAL_KILL, 0, 1, APP("main:9"))),
              "SIGKILL from the main process.");
  struct actor idle = {.frames = FORK POOL_WORKER STDLIB("multiprocessing/queues.py:get:1")};
  assert_line(scene_tell(lose(SCENE(sleeps, idle), SIGNAL_SEGMENTATION_FAULT, 0, 0, NULL)),
              "SIGSEGV. Native code crashed");
  assert_string_equal(scene_tell(lose(SCENE(sleeps, idle), SIGNAL_KILL, 0, 0, NULL)), "");
}

static void one_that_its_owner_ends_is_not_lost(void **state) {
  (void)state;
  const char *terminate = APP("main:9") STDLIB("multiprocessing/pool.py:Pool.terminate:657");
  const char *kill = APP("main:9") STDLIB("multiprocessing/process.py:BaseProcess.kill:140");
  assert_string_equal(scene_tell(lose(SCENE(maps, pool_worker), SIGNAL_TERMINATE, 0, 1, terminate)),
                      "");
  assert_string_equal(scene_tell(lose(SCENE(sleeps, plain_worker), SIGNAL_KILL, 0, 1, kill)), "");
  /* A DataLoader's worker answers SIGTERM with _exit, from a handler in C. */
  struct draft draft = lose(SCENE(maps, pool_worker), 0, 0, 2, IN_TASK);
  DRAFT_ADD(&draft, RECORD_EVENT,
            .event = {EVENT_END_CALL, 2 * SECOND, 1, .value = SIGNAL_TERMINATE, .id = PID(2)});
  assert_string_equal(scene_tell(draft), "");
  assert_line(scene_tell(lose(SCENE(maps, pool_worker), SIGNAL_KILL, 0, 1, kill)), "SIGKILL");
}

static void nor_is_one_that_ends_with_the_run(void **state) {
  (void)state;
  struct draft draft = lose(SCENE(maps, pool_worker), SIGNAL_TERMINATE, 0, 0, NULL);
  scene_end(&draft, 1, 2 * SECOND + 1000, SIGNAL_TERMINATE, 0);
  assert_string_equal(scene_tell(draft), "");
  /* The main process handles the signal, and takes its time. */
  draft = lose(SCENE(maps, pool_worker), SIGNAL_TERMINATE, 0, 0, NULL);
  DRAFT_ADD(&draft, RECORD_EVENT,
            .event = {EVENT_INTERRUPTED, 2 * SECOND, 1, .value = SIGNAL_TERMINATE});
  scene_end(&draft, 1, 8 * SECOND, 0, 0);
  assert_string_equal(scene_tell(draft), "");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_worker_that_ends_itself_gives_the_very_line),
      cmocka_unit_test(one_that_is_killed_gives_its_last_sample),
      cmocka_unit_test(one_that_its_owner_ends_is_not_lost),
      cmocka_unit_test(nor_is_one_that_ends_with_the_run),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
