#include <stdlib.h>

#include "profiler/report/text/phrases.h"
#include "tests/unit/report/rendering.h"

#define MB UINT64_C(1000000)

enum {
  WORKER = 2,
  SIGNAL_KILL = 9,
  SIGNAL_TERMINATE = 15,
};

static uint32_t find_stack(const struct profile *profile, uint32_t line) {
  uint32_t stack = 1;
  while (profile_stack(profile, stack)->line != line) {
    stack++;
  }
  return stack;
}

/* A worker with a large array on line 2, a leak on line 3, and garbage on line 4. */
static struct process_memory *load(struct profile *profile) {
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  draft_process(&draft, 1, PROCESS_ORIGIN_FORK, "python|app.py");
  draft_source(&draft, DRAFT_FOLDER "/app.py", 2, "a = ones(n)\nkept.append(row)\nstr(a)\n");
  draft_stack(&draft, 0, FORK POOL_WORKER APP("work:2"));
  draft_stack(&draft, 0, FORK POOL_WORKER APP("work:3"));
  add_time(&draft, WORKER, FORK POOL_WORKER APP("work:4"), SECOND, SECOND);
  draft_end(&draft, SECOND);
  *profile = (struct profile){0};
  assert_int_equal(draft_finish(&draft, profile), PROFILE_OK);
  const struct stack_memory stacks[] = {
      {.stack = find_stack(profile, 2),
       .is_native = true,
       .allocated_bytes = 300 * MB,
       .peak_bytes = 300 * MB},
      {.stack = find_stack(profile, 3),
       .allocated_bytes = 120 * MB,
       .peak_bytes = 100 * MB,
       .live_bytes = 120 * MB,
       .leak_bytes_per_s = 12 * MB},
      {.stack = find_stack(profile, 4), .allocated_bytes = 1580 * MB},
  };
  struct process_memory *memory = &profile->processes[WORKER - 1].memory;
  memory->stacks = malloc(sizeof(stacks));
  assert_non_null(memory->stacks);
  memcpy(memory->stacks, stacks, sizeof(stacks));
  memory->stack_count = COUNT_OF(stacks);
  assert_true(memory_series_add(&memory->resident, (struct memory_point){1, 430 * MB}));
  assert_true(
      memory_series_add(&profile->runs[0].memory.resident, (struct memory_point){1, 450 * MB}));
  return memory;
}

static void summary_names_the_peak_its_holders_and_the_leak(void **state) {
  (void)state;
  struct profile profile;
  load(&profile);
  const char *text = render_profile(&profile, (struct report_options){0});
  assert_line(text, "profpython:*450 MB peak memory");
  assert_line(text, "memory held at the peak: 75% native, 25% Python");
  assert_line(text, "300 MB   75%  native  app.py:2  a = ones(n)");
  assert_line(assert_line(text, "Likely leaks"), "120 MB  +12.0 MB/s  app.py:3  kept.append(row)");
  profile_free(&profile);
}

static void lines_view_notes_memory_also_where_no_time_went(void **state) {
  (void)state;
  struct profile profile;
  load(&profile);
  const char *text =
      render_profile(&profile, (struct report_options){.view = REPORT_VIEW_LINES, .columns = 120});
  text = assert_line(text, "2  a = ones(n)");
  text = assert_line(text, "allocated 300 MB (native); held 300 MB at the peak");
  text = assert_line(text, "allocated 120 MB (Python); held 100 MB at the peak, 120 MB at the end");
  assert_line(text, "likely leak: growing by 12.0 MB/s");
  profile_free(&profile);
}

static void every_view_follows_the_metric(void **state) {
  (void)state;
  static const struct {
    enum report_metric metric;
    const char *of_worker;
    const char *of_line;
  } cases[] = {
      {REPORT_METRIC_ALLOCATED, "2.00 GB*worker", "1.58 GB   79%*str(a)"},
      {REPORT_METRIC_PEAK, "400 MB*worker", "300 MB   75%*a = ones(n)"},
      {REPORT_METRIC_LIVE, "120 MB*worker", "120 MB  100%*kept.append"},
  };
  struct profile profile;
  load(&profile);
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct report_options options = {.metric = cases[i].metric, .columns = 120};
    assert_line(render_profile(&profile, options), cases[i].of_worker);
    assert_line(render_profile(&profile, options), cases[i].of_line);
    options.view = REPORT_VIEW_LINES;
    assert_line(render_profile(&profile, options), cases[i].of_line);
    options.view = REPORT_VIEW_TREE;
    assert_line(render_profile(&profile, options), cases[i].of_worker);
    options.view = REPORT_VIEW_PROCESSES;
    assert_line(render_profile(&profile, options), cases[i].of_worker);
  }
  profile_free(&profile);
}

static void summary_tells_of_a_killed_worker_but_not_of_a_shutdown(void **state) {
  (void)state;
  struct profile profile;
  struct process_memory *memory = load(&profile);
  memory->death.signal = SIGNAL_TERMINATE;
  assert_lacks(render_profile(&profile, (struct report_options){0}), "killed");
  struct report_options processes = {.view = REPORT_VIEW_PROCESSES};
  assert_lacks(render_profile(&profile, processes), "killed");
  profile.processes[0].memory.death.signal = SIGNAL_TERMINATE;
  assert_line(render_profile(&profile, processes), "killed by SIGTERM");
  memory->death = (struct process_death){SIGNAL_KILL, true};
  assert_line(render_profile(&profile, (struct report_options){.columns = 160}),
              "Worker 1002 (multiprocessing pool worker) was killed by SIGKILL (out of memory), "
              "having reached 430 MB.");
  assert_line(render_profile(&profile, (struct report_options){.columns = 160}),
              "It held 120 MB from app.py:3.");
  processes.columns = 160;
  assert_line(render_profile(&profile, processes),
              "Process 2 (multiprocessing pool worker) was killed by SIGKILL (out of memory), "
              "having reached 430 MB. It held 120 MB from app.py:3.");
  assert_views_fit(&profile);
  profile_free(&profile);
}

static void a_daemons_worker_is_missed_only_if_killed_in_a_task(void **state) {
  (void)state;
  for (int is_busy = 0; is_busy <= 1; is_busy++) {
    struct draft draft = draft_begin("host", SECOND);
    draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
    uint64_t daemon = draft_process(&draft, 1, PROCESS_ORIGIN_SPAWN, "python|-m|pyspark.daemon");
    uint64_t worker =
        draft_process(&draft, daemon, PROCESS_ORIGIN_FORK, "python|-m|pyspark.daemon");
    add_time(&draft, worker, PACKAGE("pyspark/daemon.py:worker:1") APP("work:2"), SECOND, SECOND);
    add_time(&draft, worker, PACKAGE("pyspark/daemon.py:worker:2"), 0, is_busy ? 0 : SECOND);
    DRAFT_ADD(&draft, RECORD_EVENT,
              .event = {.kind = EVENT_KILLED, .process = worker, .value = SIGNAL_KILL});
    draft_end(&draft, 2 * SECOND);
    const char *text = render(&draft, (struct report_options){0});
    assert_int_equal(strstr(text, "killed by SIGKILL") != NULL, is_busy);
    free(draft.data);
  }
}

static void sizes_have_three_digits(void **state) {
  (void)state;
  static const uint64_t sizes[] = {0, 999, 1000, 9996, 999499, 999500, UINT64_MAX};
  struct buffer text = {0};
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    phrase_bytes(&text, sizes[i]);
    buffer_add_text(&text, ";");
  }
  assert_string_equal(text.data, "0 B;999 B;1.00 kB;10.0 kB;999 kB;1.00 MB;18.4 EB;");
  buffer_free(&text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(summary_names_the_peak_its_holders_and_the_leak),
      cmocka_unit_test(lines_view_notes_memory_also_where_no_time_went),
      cmocka_unit_test(every_view_follows_the_metric),
      cmocka_unit_test(summary_tells_of_a_killed_worker_but_not_of_a_shutdown),
      cmocka_unit_test(a_daemons_worker_is_missed_only_if_killed_in_a_task),
      cmocka_unit_test(sizes_have_three_digits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
