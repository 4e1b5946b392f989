/* How a growing profile is read bit by bit, and what is left of a long run once it is folded. */
#include <stdio.h>
#include <stdlib.h>

#include "profiler/model/loss.h"
#include "profiler/model/signals.h"
#include "profiler/report/exit_summary.h"
#include "profiler/report/json_report.h"
#include "tests/unit/report/rendering.h"

#define MS UINT64_C(1000)

enum {
  POOL = 77,
  TEXT_SIZE = 64,
  FEW_BYTES = 64 * 1024,
  /* The numbers of these processes, and of their threads. */
  ROOT = 1,
  WORKER = 2,
};

struct service {
  struct draft draft;
  uint64_t seconds;
  uint64_t requests[2]; /* Contexts with different labels. */
  uint64_t task;
  uint64_t child;
  uint64_t lock;
};

static struct service begin(void) {
  struct service service = {.draft = draft_begin("host", SECOND)};
  struct draft *draft = &service.draft;
  draft_source(draft, DRAFT_FOLDER "/app.py", 1, "def main():\n  pass\n");
  draft_process(draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  draft_process(draft, ROOT, PROCESS_ORIGIN_FORK, "python|app.py");
  DRAFT_ADD(draft, RECORD_WORKER, .worker = {WORKER, POOL});
  for (size_t i = 0; i < 2; i++) {
    service.requests[i] = add_context(draft, THREAD APP("handle:12"), ACTIVITY_PYTHON,
                                      add_label(draft, 0, i == 0 ? "read" : "write"));
  }
  service.task = add_context(draft, FORK POOL_WORKER APP("work:5"), ACTIVITY_PYTHON, 0);
  service.child = add_context(draft, APP("convert:30"), ACTIVITY_PYTHON, 0);
  service.lock = DRAFT_ADD(draft, RECORD_WAIT_TARGET, .wait_target = {.kind = TARGET_LOCK});
  return service;
}

static uint64_t add_thread(struct draft *draft, uint64_t process, uint64_t time_us) {
  char name[TEXT_SIZE];
  uint64_t tid = 100000 + draft->counts[RECORD_THREAD];
  uint64_t thread = DRAFT_ADD(draft, RECORD_THREAD, .thread = {process, tid, time_us});
  (void)snprintf(name, sizeof(name), "Thread-%u", (unsigned)thread);
  DRAFT_ADD(draft, RECORD_THREAD_NAME, .thread_name = {thread, record_text(name)});
  return thread;
}

/* Its thread has no end, and every other one uses time that its samples do not explain. */
static void run_child(struct service *service, uint64_t context, uint64_t time_us) {
  struct draft *draft = &service->draft;
  char argv[TEXT_SIZE];
  int size = snprintf(argv, sizeof(argv), "python%cconvert.py%c%u", 0, 0, (unsigned)time_us);
  uint64_t pid = 2000000 + service->seconds;
  uint64_t child =
      DRAFT_ADD(draft, RECORD_PROCESS,
                .process = {ROOT, pid, time_us, PROCESS_ORIGIN_SPAWN, {argv, (size_t)size + 1}});
  draft_start_site(draft, child, context);
  draft_sample_in(draft, add_thread(draft, child, time_us), service->child, 50 * MS, 60 * MS);
  DRAFT_ADD(draft, RECORD_USAGE,
            .usage = {child, time_us + 90 * MS, service->seconds % 2 == 0 ? 40 * MS : 54 * MS});
  DRAFT_ADD(draft, RECORD_PROCESS_END,
            .process_end = {child, time_us + 90 * MS, PROCESS_ENDING_EXIT});
}

/* Each second, a new thread waits for a lock, submits a task and starts a process. */
static void serve(struct service *service, uint64_t seconds) {
  struct draft *draft = &service->draft;
  for (uint64_t i = 0; i < seconds; i++) {
    uint64_t time_us = service->seconds++ * SECOND;
    uint64_t context = service->requests[service->seconds % 3 == 0];
    uint64_t thread = add_thread(draft, ROOT, time_us);
    draft_sample_in(draft, thread, context, 300 * MS, 310 * MS);
    DRAFT_ADD(draft, RECORD_WAIT,
              .wait = {thread, context, service->lock, 9, time_us, time_us + MS,
                       .outcome = WAIT_SATISFIED});
    DRAFT_ADD(draft, RECORD_RELEASE, .release = {WORKER, service->task, 9, time_us + MS});
    DRAFT_ADD(draft, RECORD_SUBMISSION,
              .submission = {thread, context, POOL, service->seconds, 1, time_us});
    DRAFT_ADD(draft, RECORD_TASK,
              .task = {WORKER, 1, service->seconds, time_us, SECOND, 0, 1, TASK_HAS_ENDED});
    draft_sample_in(draft, WORKER, service->task, 700 * MS, SECOND);
    run_child(service, context, time_us);
    DRAFT_ADD(draft, RECORD_THREAD_END, .thread_end = {thread});
    DRAFT_ADD(draft, RECORD_CHECKPOINT, .checkpoint = {.time_us = time_us + SECOND});
  }
}

static ptrdiff_t read_bytes(void *context, char *buffer, size_t capacity) {
  struct record_bytes *rest = context;
  size_t size = rest->size < capacity ? rest->size : capacity;
  memcpy(buffer, rest->data, size);
  *rest = (struct record_bytes){rest->data + size, rest->size - size};
  return (ptrdiff_t)size;
}

static void feed(struct profile_follower *follower, const struct draft *draft, size_t from,
                 size_t until) {
  struct record_bytes bytes = {draft->data + from, until - from};
  assert_true(profile_follower_read(follower, (struct profile_input){read_bytes, &bytes}));
}

/* Frees the profile. The caller frees the text. */
static char *json_of(struct profile *profile) {
  struct buffer json = {0};
  assert_true(json_report_write(profile, &(struct report_options){0}, &json));
  profile_free(profile);
  return json.data;
}

static void a_snapshot_is_what_a_whole_reading_gives_wherever_the_file_ends(void **state) {
  (void)state;
  struct service service = begin();
  serve(&service, 8);
  draft_end(&service.draft, 8 * SECOND);
  struct profile_follower *follower = profile_follower_create((struct profile){0}, FEW_BYTES);
  const size_t step = 61;
  for (size_t from = 0; from < service.draft.size; from += step) {
    size_t until = from + step < service.draft.size ? from + step : service.draft.size;
    struct profile followed = {0};
    struct profile whole = {0};
    feed(follower, &service.draft, from, until);
    assert_int_equal(profile_follower_snapshot(follower, &followed).error, PROFILE_OK);
    assert_int_equal(draft_read_first(&service.draft, until, SIZE_MAX, &whole).error, PROFILE_OK);
    char *texts[] = {json_of(&followed), json_of(&whole)};
    assert_string_equal(texts[0], texts[1]);
    free(texts[0]);
    free(texts[1]);
  }
  profile_follower_free(follower);
  free(service.draft.data);
}

static struct profile fold(const struct draft *draft) {
  struct profile profile = {0};
  struct profile_follower *follower = profile_follower_create(profile, FEW_BYTES);
  feed(follower, draft, 0, draft->size);
  assert_int_equal(profile_follower_end(follower, &profile).error, PROFILE_OK);
  assert_true(profile.is_folded);
  return profile;
}

/* The caller frees the text. It stops at the warning that the profile is folded. */
static char *view_of(const struct profile *profile, struct report_options options) {
  struct buffer copy = {0};
  buffer_add_text(&copy, render_profile(profile, options));
  char *warning = strstr(copy.data, "\nThe totals are of the whole run");
  if (warning != NULL) {
    *warning = '\0';
  }
  return copy.data;
}

static void assert_same_times(const struct profile *one, const struct profile *other) {
  struct time_spent sums[2] = {0};
  for (size_t side = 0; side < 2; side++) {
    const struct profile *profile = side == 0 ? one : other;
    for (uint32_t id = 1; id <= profile->process_count; id++) {
      time_spent_add(&sums[side], profile_process(profile, id)->time);
    }
  }
  assert_int_equal(sums[0].cpu_us, sums[1].cpu_us);
  assert_int_equal(sums[0].wall_us, sums[1].wall_us);
}

static void folding_keeps_the_totals_of_code_labels_and_processes(void **state) {
  (void)state;
  struct service service = begin();
  serve(&service, 2000);
  struct profile folded = fold(&service.draft);
  struct profile whole = {0};
  assert_int_equal(draft_finish(&service.draft, &whole), PROFILE_OK);
  assert_same_times(&folded, &whole);
  for (enum report_metric metric = REPORT_METRIC_CPU; metric <= REPORT_METRIC_WALL; metric++) {
    struct report_options options = {.view = REPORT_VIEW_LABELS, .metric = metric};
    char *labels = view_of(&folded, options);
    assert_line(labels, "write");
    assert_memory_equal(labels, render_profile(&whole, options), strlen(labels));
    free(labels);
  }
  const char *summary = render_profile(&folded, (struct report_options){0});
  assert_line(summary, "2000 × *convert.py");
  assert_line(summary, "The totals are of the whole run");
  assert_int_equal(profile_shown_id(&folded, folded.process_count), whole.process_count);
  profile_free(&folded);
  profile_free(&whole);
}

static size_t most_bytes_while_serving(struct profile_follower *follower, struct service *service,
                                       size_t *read_size) {
  size_t most = 0;
  for (unsigned step = 0; step < 40; step++) {
    serve(service, 90);
    feed(follower, &service->draft, *read_size, service->draft.size);
    *read_size = service->draft.size;
    size_t size = profile_follower_size_bytes(follower);
    most = size > most ? size : most;
  }
  return most;
}

static void a_later_hour_takes_no_more_memory_than_the_first(void **state) {
  (void)state;
  struct service service = begin();
  struct profile_follower *follower = profile_follower_create((struct profile){0}, FEW_BYTES);
  size_t read_size = 0;
  size_t first = most_bytes_while_serving(follower, &service, &read_size);
  for (unsigned hour = 2; hour <= 5; hour++) {
    size_t later = most_bytes_while_serving(follower, &service, &read_size);
    assert_true(later < first + first / 4);
  }
  profile_follower_free(follower);
  free(service.draft.data);
}

static void a_worker_that_was_lost_long_ago_is_still_told(void **state) {
  (void)state;
  struct service service = begin();
  struct draft *draft = &service.draft;
  serve(&service, 10);
  uint64_t lost = DRAFT_ADD(draft, RECORD_PROCESS, .process = {ROOT, 4242, 0, PROCESS_ORIGIN_FORK});
  draft_sample_in(draft, add_thread(draft, lost, 0), service.task, SECOND, SECOND);
  DRAFT_ADD(draft, RECORD_EVENT, .event = {EVENT_KILLED, SECOND, lost, .value = SIGNAL_KILL});
  DRAFT_ADD(draft, RECORD_PROCESS_END, .process_end = {lost, SECOND});
  serve(&service, 1000);
  struct profile folded = fold(draft);
  assert_line(render_profile(&folded, (struct report_options){0}), "Worker 4242*SIGKILL");
  profile_free(&folded);
  free(draft->data);
}

static void so_is_a_deadlock(void **state) {
  (void)state;
  struct service service = begin();
  struct draft *draft = &service.draft;
  serve(&service, 10);
  uint64_t threads[] = {add_thread(draft, ROOT, 0), add_thread(draft, ROOT, 0)};
  for (size_t i = 0; i < 2; i++) {
    uint64_t context = add_context(draft, THREAD APP("transfer:40"), ACTIVITY_BLOCKED, 0);
    uint64_t holder[] = {1001, 100000 + threads[1 - i] - 1, context};
    draft_sample_in(draft, threads[i], context, 0, SECOND);
    DRAFT_ADD(draft, RECORD_WAIT, .wait = {threads[i], context, service.lock, 20 + i, MS, MS});
    DRAFT_ADD(draft, RECORD_BLOCKERS, .blockers = {threads[i], MS, SECOND, true, {holder, 3}});
  }
  serve(&service, 1000);
  struct profile folded = fold(draft);
  const char *summary = render_profile(&folded, (struct report_options){0});
  assert_line(summary, "Deadlock");
  assert_line(summary, "Thread-23");
  profile_free(&folded);
  free(draft->data);
}

/* Each second, one more Python that is not profiled uses 10 ms. */
static struct profile fold_missed_pythons(enum obstacle obstacle) {
  struct service service = begin();
  struct draft *draft = &service.draft;
  for (uint64_t i = 0; i < 1000; i++) {
    uint64_t time_us = i * SECOND;
    uint64_t child = DRAFT_ADD(draft, RECORD_PROCESS,
                               .process = {ROOT, 5000 + i, time_us, PROCESS_ORIGIN_FORK,
                                           record_text("python"), PROCESS_KIND_UNPROFILED});
    DRAFT_ADD(draft, RECORD_INTERPRETER,
              .interpreter = {.process = child, .is_python = true, .obstacle = obstacle});
    DRAFT_ADD(draft, RECORD_USAGE, .usage = {child, time_us + 20 * MS, 10 * MS});
    DRAFT_ADD(draft, RECORD_PROCESS_END, .process_end = {child, time_us + 20 * MS});
    serve(&service, 1);
  }
  struct profile folded = fold(draft);
  free(draft->data);
  return folded;
}

static void pythons_that_were_missed_long_ago_are_still_counted(void **state) {
  (void)state;
  struct profile folded = fold_missed_pythons(OBSTACLE_STATIC);
  assert_line(render_profile(&folded, (struct report_options){0}), "and 999 more are not profiled");
  profile_free(&folded);
}

static void brief_forks_do_not_add_up_to_a_missed_python(void **state) {
  (void)state;
  struct profile folded = fold_missed_pythons(OBSTACLE_FORK);
  assert_null(strstr(render_profile(&folded, (struct report_options){0}), "without telling"));
  profile_free(&folded);
}

static FILE *save(const struct draft *draft) {
  FILE *file = tmpfile();
  assert_non_null(file);
  assert_int_equal(fwrite(draft->data, draft->size, 1, file), 1);
  assert_int_equal(fflush(file), 0);
  return file;
}

/* The head of the file is wiped once it has been read, so a second reading would fail. */
static void the_exit_summary_reads_only_the_rest(void **state) {
  (void)state;
  struct service service = begin();
  serve(&service, 100);
  draft_end(&service.draft, 100 * SECOND);
  FILE *file = save(&service.draft);
  struct exit_summary_head head = {0};
  size_t head_size = service.draft.size - 100;
  exit_summary_read_head(&head, fileno(file), head_size / 2);
  exit_summary_read_head(&head, fileno(file), head_size);
  assert_int_equal(fseek(file, 0, SEEK_SET), 0);
  for (size_t i = 0; i < head_size; i++) {
    assert_int_equal(fputc(0, file), 0);
  }
  assert_int_equal(fflush(file), 0);
  char *summary =
      exit_summary_render(head, fileno(file), &(struct exit_summary_options){.shown_path = ""});
  assert_non_null(summary);
  assert_string_equal(summary + 1, render(&service.draft, (struct report_options){0}));
  free(summary);
  assert_int_equal(fclose(file), 0);
  free(service.draft.data);
}

static void the_exit_summary_names_a_cause_that_replaced_the_last_checkpoint(void **state) {
  (void)state;
  struct service service = begin();
  struct draft *draft = &service.draft;
  serve(&service, 10);
  size_t checkpoint_offset = draft->size;
  DRAFT_ADD(draft, RECORD_CHECKPOINT, .checkpoint = {11 * SECOND, SECOND});
  FILE *before = save(draft);
  struct exit_summary_head head = {0};
  exit_summary_read_head(&head, fileno(before), draft->size);
  assert_false(head.has_given_up);
  draft->size = checkpoint_offset;
  DRAFT_ADD(draft, RECORD_EVENT, .event = {.kind = EVENT_LOSS, .value = LOSS_DISK_FULL});
  FILE *after = save(draft);
  char *summary =
      exit_summary_render(head, fileno(after), &(struct exit_summary_options){.shown_path = ""});
  assert_non_null(summary);
  assert_non_null(strstr(summary, loss_text(LOSS_DISK_FULL)));
  free(summary);
  assert_int_equal(fclose(before), 0);
  assert_int_equal(fclose(after), 0);
  free(draft->data);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_snapshot_is_what_a_whole_reading_gives_wherever_the_file_ends),
      cmocka_unit_test(folding_keeps_the_totals_of_code_labels_and_processes),
      cmocka_unit_test(a_later_hour_takes_no_more_memory_than_the_first),
      cmocka_unit_test(a_worker_that_was_lost_long_ago_is_still_told),
      cmocka_unit_test(so_is_a_deadlock),
      cmocka_unit_test(pythons_that_were_missed_long_ago_are_still_counted),
      cmocka_unit_test(brief_forks_do_not_add_up_to_a_missed_python),
      cmocka_unit_test(the_exit_summary_reads_only_the_rest),
      cmocka_unit_test(the_exit_summary_names_a_cause_that_replaced_the_last_checkpoint),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
