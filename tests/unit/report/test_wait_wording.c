#include <stdlib.h>

#include "profiler/report/analysis/wait_wording.h"
#include "tests/unit/report/rendering.h"

enum {
  MAIN = 1001,
  WORKER = 1002,
  OTHER_WORKER = 1003,
  SORT = 1004,
  DEAD_WORKER = 1005,
  CREDIT = 77, /* A thread of the main process. */
};

struct example {
  const char *words;
  enum target_kind kind;
  const char *name;
  uint64_t flags;
  uint64_t ender[2]; /* A pid and a tid. The wait is open if it has blockers instead. */
  uint64_t blockers[2][RECORD_BLOCKER_WIDTH];
};

/* Context 1 is at app.py:9. */
static struct draft begin(void) {
  struct draft draft = draft_begin("host", 0);
  add_context(&draft, THREAD APP("credit:9") STDLIB("logging/__init__.py:acquire:1"), 0, 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  add_time(&draft, 1, APP("main:3"), 0, 10 * SECOND);
  for (uint64_t id = 2; id <= 5; id++) {
    bool is_sort = 1000 + id == SORT;
    draft_process(&draft, 1, is_sort ? PROCESS_ORIGIN_SPAWN : PROCESS_ORIGIN_FORK,
                  is_sort ? "python|sort.py" : "python|app.py");
    add_time(&draft, id, is_sort ? APP("sort:1") : FORK POOL_WORKER, 0, SECOND);
  }
  DRAFT_ADD(&draft, RECORD_THREAD, .thread = {.owner = 1, .native_id = CREDIT});
  DRAFT_ADD(&draft, RECORD_THREAD_NAME, .thread_name = {6, record_text("credit")});
  DRAFT_ADD(&draft, RECORD_PROCESS_END, .process_end = {5, SECOND, PROCESS_ENDING_EXIT});
  return draft;
}

static void assert_worded(const struct example *example) {
  struct draft draft = begin();
  size_t blocker_count = (example->blockers[0][0] != 0 ? 1U : 0U) + (example->blockers[1][0] != 0);
  DRAFT_ADD(&draft, RECORD_WAIT_TARGET,
            .wait_target = {example->kind, record_text(example->name ? example->name : "")});
  DRAFT_ADD(&draft, RECORD_WAIT,
            .wait = {.thread = 1,
                     .target = 1,
                     .ended_us = blocker_count > 0 ? 0 : SECOND,
                     .flags = example->flags,
                     .outcome = blocker_count > 0 ? WAIT_OPEN : WAIT_SATISFIED,
                     .other_pid = example->ender[0],
                     .other_tid = example->ender[1]});
  uint64_t values[2 * RECORD_BLOCKER_WIDTH];
  memcpy(values, example->blockers, sizeof(values));
  DRAFT_ADD(&draft, RECORD_BLOCKERS,
            .blockers = {.thread = 1, .values = {values, blocker_count * RECORD_BLOCKER_WIDTH}});
  struct profile profile = {0};
  assert_int_equal(draft_finish(&draft, &profile), PROFILE_OK);
  struct report_options options = {0};
  struct analysis analysis;
  assert_true(analysis_build(&analysis, &profile, &options));
  struct buffer text = {0};
  word_wait(&text, &analysis, &profile.waits.items[0]);
  assert_string_equal(text.data, example->words);
  buffer_free(&text);
  analysis_free(&analysis);
  profile_free(&profile);
}

static void a_wait_names_its_target_and_what_is_known_of_the_other_side(void **state) {
  (void)state;
  static const struct example examples[] = {
      {"for a lock whose holder is unknown", .kind = TARGET_LOCK},
      {"for the lock that worker 1002 held", TARGET_LOCK, .ender = {WORKER}},
      {"for the lock that thread credit holds, taken at app.py:9", TARGET_LOCK,
       .blockers = {{MAIN, CREDIT, 1}}},
      {"for the lock that worker 1005 held when it ended", TARGET_LOCK,
       .blockers = {{DEAD_WORKER}}},
      {"for the lock that thread credit held at the fork", TARGET_LOCK,
       .flags = WAIT_IS_HELD_ACROSS_FORK, .blockers = {{MAIN, CREDIT}}},
      {"for the lock on data.db that pid 9 (outside the run) holds", TARGET_FILE_LOCK,
       DRAFT_FOLDER "/data.db", .blockers = {{9}}},
      {"for room in a pipe", TARGET_PIPE, .flags = WAIT_WANTS_ROOM},
      {"for a pipe that 2 workers can write to", TARGET_PIPE,
       .blockers = {{WORKER}, {OTHER_WORKER}}},
      {"for a queue that pid 1004 (sort.py) fed", TARGET_QUEUE, .ender = {SORT}},
      {"for child 1004 (sort.py)", TARGET_CHILD, .ender = {SORT}},
      {"for 2 children", TARGET_CHILD, .blockers = {{WORKER}, {SORT}}},
      {"for thread credit", TARGET_THREAD, .ender = {MAIN, CREDIT}},
      {"for 127.0.0.1:5432, among others", TARGET_REMOTE, "127.0.0.1:5432",
       .flags = WAIT_IS_ONE_OF_MANY},
      {"in a sleep", .kind = TARGET_SLEEP},
  };
  for (size_t i = 0; i < COUNT_OF(examples); i++) {
    assert_worded(&examples[i]);
  }
}

static void every_kind_of_target_has_a_name(void **state) {
  (void)state;
  for (enum target_kind kind = 0; kind < TARGET_KIND_COUNT; kind++) {
    assert_non_null(target_kind_name(kind));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_wait_names_its_target_and_what_is_known_of_the_other_side),
      cmocka_unit_test(every_kind_of_target_has_a_name),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
