/* What the summary, the lines view and JSON say that a line waited for. */
#include <stdlib.h>

#include "profiler/model/narrowing.h"
#include "profiler/report/json_report.h"
#include "tests/unit/report/rendering.h"

#define SOURCE "def save():\n  with lock:\n    write()\n  fetch()\n  sleep(1)\n"
#define SUMMARY ((struct report_options){0})
#define LINES_VIEW ((struct report_options){.view = REPORT_VIEW_LINES})
#define LOCKING                                                                                    \
  FORK POOL_WORKER APP("save:2") STDLIB("multiprocessing/synchronize.py:SemLock.__enter__:95")
#define SENDING FORK POOL_WORKER STDLIB("multiprocessing/queues.py:SimpleQueue.put:394")
#define RECEIVING FORK POOL_WORKER STDLIB("multiprocessing/queues.py:SimpleQueue.get:386")

enum {
  KEY = 7
};

struct planned_wait {
  uint64_t thread;
  const char *frames;
  uint64_t from_s;
  uint64_t until_s;
  enum target_kind kind;
  const char *name;
  uint64_t flags;
  uint64_t label;
  uint64_t holder; /* A thread, which releases it at app.py:2. */
};

/* The main process and three workers. */
static struct draft begin(void) {
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  for (int i = 0; i < 3; i++) {
    draft_process(&draft, 1, PROCESS_ORIGIN_FORK, "python|app.py");
  }
  draft_source(&draft, DRAFT_FOLDER "/app.py", 1, SOURCE);
  draft_sample_in(&draft, 1, add_context(&draft, APP("save:1"), ACTIVITY_PYTHON, 0), 1, 0);
  return draft;
}

/* Adds its sample too. */
static void add_wait(struct draft *draft, struct planned_wait wait) {
  uint64_t context = add_context(draft, wait.frames, ACTIVITY_BLOCKED, wait.label);
  uint64_t target = DRAFT_ADD(draft, RECORD_WAIT_TARGET,
                              .wait_target = {wait.kind, record_text(wait.name ? wait.name : "")});
  draft_sample_in(draft, wait.thread, context, 0, (wait.until_s - wait.from_s) * SECOND);
  DRAFT_ADD(draft, RECORD_WAIT,
            .wait = {.thread = wait.thread,
                     .context = context,
                     .target = target,
                     .key = wait.holder != 0 ? KEY : 0,
                     .began_us = wait.from_s * SECOND,
                     .ended_us = wait.until_s * SECOND,
                     .flags = wait.flags,
                     .outcome = WAIT_SATISFIED});
  if (wait.holder != 0) {
    DRAFT_ADD(draft, RECORD_RELEASE,
              .release = {wait.holder, add_context(draft, LOCKING, 0, 0), KEY,
                          wait.until_s * SECOND - 1});
  }
}

/* In 9 s the workers wait 2, 3 and 4 s for each other, the last under a label, and then work. */
static struct draft contend(void) {
  struct draft draft = begin();
  for (uint64_t thread = 2; thread <= 4; thread++) {
    add_wait(&draft, (struct planned_wait){thread, LOCKING, 0, thread, TARGET_LOCK,
                                           .label = thread == 4 ? add_label(&draft, 0, "late") : 0,
                                           .holder = thread == 4 ? 2 : thread + 1});
    add_time(&draft, thread, FORK POOL_WORKER APP("save:3"), (9 - thread) * SECOND,
             (9 - thread) * SECOND);
  }
  return draft;
}

static struct profile load(const struct draft *draft, struct profile_selection selection) {
  struct profile profile = {.selection = selection, .keeps_samples = true};
  assert_int_equal(draft_read_first(draft, draft->size, SIZE_MAX, &profile).error, PROFILE_OK);
  assert_true(narrowing_apply(&profile));
  return profile;
}

static void assert_json_has(const struct draft *draft, struct profile_selection selection,
                            uint32_t process, const char *words) {
  struct profile profile = load(draft, selection);
  struct buffer json = {0};
  assert_true(json_report_write(&profile, &(struct report_options){.process = process}, &json));
  assert_line(json.data, words);
  buffer_free(&json);
  profile_free(&profile);
}

static void contended_lock_is_named_with_its_holders_on_the_users_line(void **state) {
  (void)state;
  struct draft draft = contend();
  draft_end(&draft, 9 * SECOND);
  /* The finding's advice takes one line at this width, which leaves room for the waits. */
  const char *text = render(&draft, (struct report_options){.columns = 200});
  assert_line(text, "9.00 s*blocked  app.py:2  with lock:");
  assert_true(assert_line(text, "└ for the lock that 3 workers held at app.py:2") <
              assert_line(text, "Hottest lines"));
  text = render(&draft, (struct report_options){.view = REPORT_VIEW_LINES, .columns = 120});
  assert_line(text, "waited 9.00 s for the lock that 3 workers held at app.py:2");
  assert_line(render(&draft, (struct report_options){.metric = REPORT_METRIC_WALL, .columns = 200}),
              "└ for the lock that 3 workers held at app.py:2");
  assert_json_has(&draft, (struct profile_selection){0}, 0,
                  "\"line\": 2, \"function\": \"save\"*\"waits\": [{\"kind\": \"lock\", "
                  "\"seconds\": 9*\"on\": [2,3,4], \"process_ids\": [2,3,4], \"file\": "
                  "\"/project/app.py\", \"line\": 2}]");
  struct profile profile = load(&draft, (struct profile_selection){0});
  assert_views_fit(&profile);
  profile_free(&profile);
  free(draft.data);
}

static void selection_narrows_the_waiters_and_not_the_holders(void **state) {
  (void)state;
  static const struct {
    struct profile_selection selection;
    uint32_t process;
    const char *words;
  } cases[] = {
      {.process = 2, .words = "\"seconds\": 2,*that worker 1003 held at app.py:2"},
      {{.thread = "3"}, .words = "\"seconds\": 3,*that* 1004 *held at app.py:2"},
      {{.label = "late"}, .words = "\"seconds\": 4,*that* 1002 *held at app.py:2"},
      {{.from_us = 5 * SECOND / 2}, .words = "\"seconds\": 2,*that 2 workers held at app.py:2"},
      {{.until_us = SECOND}, .words = "\"seconds\": 3,*that 3 workers held at app.py:2"},
      {{.focus = "SemLock.__enter__"}, .words = "\"line\": 95*\"seconds\": 9,*held at app.py:2"},
  };
  struct draft draft = contend();
  draft_end(&draft, 9 * SECOND);
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    assert_json_has(&draft, cases[i].selection, cases[i].process, cases[i].words);
  }
  free(draft.data);
}

static void paused_time_does_not_count(void **state) {
  (void)state;
  struct draft draft = begin();
  DRAFT_ADD(&draft, RECORD_EVENT, .event = {.kind = EVENT_PAUSED, .time_us = SECOND});
  DRAFT_ADD(&draft, RECORD_EVENT, .event = {.kind = EVENT_RESUMED, .time_us = 3 * SECOND});
  add_wait(&draft, (struct planned_wait){1, APP("save:4"), 0, 9, TARGET_REMOTE, .name = "db:5432"});
  draft_end(&draft, 9 * SECOND);
  assert_json_has(&draft, (struct profile_selection){0}, 0,
                  "\"name\": \"db:5432\", \"seconds\": 7,");
  free(draft.data);
}

/* The main thread is blocked on one line for 10 s, and each address takes its seconds of that. */
static const char *render_fetches(const uint64_t seconds[3], struct report_options options) {
  static const char *const names[] = {"a:1", "b:1", "c:\033"};
  struct draft draft = begin();
  uint64_t now_s = 0;
  for (size_t i = 0; i < COUNT_OF(names); now_s += seconds[i++]) {
    add_wait(&draft, (struct planned_wait){1, APP("save:4"), now_s, now_s + seconds[i],
                                           TARGET_REMOTE, .name = names[i]});
  }
  draft_sample_in(&draft, 1, add_context(&draft, APP("save:4"), ACTIVITY_BLOCKED, 0), 0,
                  (10 - now_s) * SECOND);
  draft_end(&draft, 10 * SECOND);
  const char *text = render(&draft, options);
  free(draft.data);
  return text;
}

static void cause_is_named_only_if_it_explains_most_of_the_line(void **state) {
  (void)state;
  assert_line(render_fetches((uint64_t[]){10, 0, 0}, SUMMARY), "app.py:4  fetch()  for a:1");
  assert_line(render_fetches((uint64_t[]){0, 0, 10}, SUMMARY), "fetch()  for c:\xef\xbf\xbd");
  assert_line(render_fetches((uint64_t[]){1, 7, 1}, SUMMARY), "fetch()  70% for b:1");
  assert_line(render_fetches((uint64_t[]){1, 7, 1}, LINES_VIEW),
              "waited 10.00 s blocked, 70% of it for b:1");
  assert_line(render_fetches((uint64_t[]){3, 4, 3}, SUMMARY), "for the network (3 addresses)");
  assert_lacks(render_fetches((uint64_t[]){4, 0, 0}, SUMMARY), "a:1");
  assert_lacks(render_fetches((uint64_t[]){4, 0, 0}, LINES_VIEW), "a:1");
}

static void holder_that_is_seldom_known_is_not_named(void **state) {
  (void)state;
  struct draft draft = begin();
  add_wait(&draft, (struct planned_wait){2, LOCKING, 0, 2, TARGET_LOCK, .holder = 3});
  add_wait(&draft, (struct planned_wait){2, LOCKING, 2, 9, .kind = TARGET_LOCK});
  add_wait(&draft, (struct planned_wait){1, APP("save:5"), 0, 9, .kind = TARGET_SLEEP});
  draft_end(&draft, 9 * SECOND);
  const char *text = render(&draft, SUMMARY);
  assert_line(text, "for a lock whose holder is unknown");
  assert_lacks(text, "in a sleep");
  free(draft.data);
}

static void worker_that_cannot_send_is_not_idle(void **state) {
  (void)state;
  struct draft draft = begin();
  add_wait(&draft, (struct planned_wait){2, SENDING, 0, 9, TARGET_PIPE, .flags = WAIT_WANTS_ROOM});
  add_wait(&draft, (struct planned_wait){3, RECEIVING, 0, 9, .kind = TARGET_QUEUE});
  add_wait(&draft, (struct planned_wait){4, RECEIVING, 0, 9, .kind = TARGET_LOCK});
  draft_end(&draft, 9 * SECOND);
  const char *text = render(&draft, SUMMARY);
  assert_line(text, "9.00 s*queues.py:394");
  assert_line(text, "for room in a pipe");
  assert_lacks(text, "queues.py:386");
  assert_lacks(render(&draft, (struct report_options){.metric = REPORT_METRIC_WALL}),
               "queues.py:386");
  free(draft.data);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(contended_lock_is_named_with_its_holders_on_the_users_line),
      cmocka_unit_test(selection_narrows_the_waiters_and_not_the_holders),
      cmocka_unit_test(paused_time_does_not_count),
      cmocka_unit_test(cause_is_named_only_if_it_explains_most_of_the_line),
      cmocka_unit_test(holder_that_is_seldom_known_is_not_named),
      cmocka_unit_test(worker_that_cannot_send_is_not_idle),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
