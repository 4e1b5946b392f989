#include "profiler/model/totals.h"
#include "tests/unit/model/draft.h"

static struct draft begin_with_one_process(const char *host, uint64_t started_unix_us) {
  struct draft draft = draft_begin(host, started_unix_us);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  return draft;
}

/* Of the stacks that end in a function of this name. */
static struct time_spent time_in(const struct profile *profile, uint32_t process,
                                 const char *name) {
  struct time_spent sum = {0};
  const struct stack_time_table *stacks = &profile_process(profile, process)->stacks;
  for (uint32_t i = 0; i < stacks->count; i++) {
    uint32_t function = profile_stack(profile, stacks->items[i].stack)->function;
    if (strcmp(profile_function_name(profile, function).data, name) == 0) {
      time_spent_add(&sum, stacks->items[i].time);
    }
  }
  return sum;
}

static void repeated_definitions_and_samples_take_no_more_room(void **state) {
  (void)state;
  struct draft draft = begin_with_one_process("a", 0);
  for (unsigned i = 0; i < 100; i++) {
    draft_sample(&draft, 1, draft_stack(&draft, 0, "a.py:main:3;a.py:work:9"), 10, 20);
  }
  draft_end(&draft, 5000);
  struct profile profile = {0};
  assert_int_equal(draft_finish(&draft, &profile), PROFILE_OK);
  assert_false(profile.is_cut_off);
  assert_int_equal(profile.files.count, 1);
  assert_int_equal(profile.functions.count, 2);
  assert_int_equal(profile.stacks.count, 2);
  assert_int_equal(profile.stack_time_count, 1);
  assert_int_equal(time_in(&profile, 1, "work").cpu_us, 1000);
  assert_int_equal(time_in(&profile, 1, "work").wall_us, 2000);
  profile_free(&profile);
}

static void waiting_thread_is_extended_to_its_process_end_or_the_last_checkpoint(void **state) {
  (void)state;
  struct draft draft = draft_begin("a", 0);
  uint64_t waits = draft_stack(&draft, 0, "a.py:waits:1");
  uint64_t works = draft_stack(&draft, 0, "a.py:works:2");
  for (uint64_t id = 1; id <= 4; id++) {
    draft_process(&draft, 0, PROCESS_ORIGIN_SPAWN, "python");
    draft_sample(&draft, id, 0, 0, 30);
    draft_sample(&draft, id, waits, 0, 70);
    draft_sample(&draft, id, works, 5, 0);
  }
  DRAFT_ADD(&draft, RECORD_PROCESS_END, .process_end = {1, 200, PROCESS_ENDING_EXEC});
  DRAFT_ADD(&draft, RECORD_PROCESS_END, .process_end = {1, 400, PROCESS_ENDING_VANISHED});
  DRAFT_ADD(&draft, RECORD_THREAD_END, .thread_end = {3});
  draft_sample(&draft, 4, 0, 0, 1);
  DRAFT_ADD(&draft, RECORD_CHECKPOINT, .checkpoint = {.time_us = 1000});
  struct profile profile = {0};
  assert_int_equal(draft_finish(&draft, &profile), PROFILE_OK);
  assert_int_equal(time_in(&profile, 1, "waits").wall_us, 370);
  assert_int_equal(time_in(&profile, 2, "waits").wall_us, 970);
  assert_int_equal(time_in(&profile, 3, "waits").wall_us, 70);
  assert_int_equal(time_in(&profile, 4, "waits").wall_us, 70);
  assert_int_equal(time_in(&profile, 1, "works").wall_us, 0);
  profile_free(&profile);
}

static void cpu_time_beyond_the_samples_and_the_sampler_is_not_sampled(void **state) {
  (void)state;
  struct draft draft = begin_with_one_process("a", 0);
  draft_process(&draft, 1, PROCESS_ORIGIN_FORK, "python");
  uint64_t stack = draft_stack(&draft, 0, "a.py:work:1");
  draft_sample(&draft, 1, stack, 600, 0);
  draft_sample(&draft, 1, draft_stack(&draft, 0, ":[not sampled]:0"), 100, 0);
  draft_sample(&draft, 2, stack, 600, 0);
  DRAFT_ADD(&draft, RECORD_USAGE, .usage = {1, 1, 9999, 9, 9, 9, 9});
  DRAFT_ADD(&draft, RECORD_USAGE, .usage = {1, 2, 1000, 40, 3, 7, 2});
  DRAFT_ADD(&draft, RECORD_USAGE, .usage = {2, 2, 610, 40, 3, 6, 0});
  DRAFT_ADD(&draft, RECORD_CHECKPOINT, .checkpoint = {.time_us = 3, .aggregator_cpu_us = 500});
  struct profile profile = {0};
  assert_int_equal(draft_finish(&draft, &profile), PROFILE_OK);
  assert_int_equal(profile_process(&profile, 1)->time.cpu_us, 960);
  assert_int_equal(profile_process(&profile, 2)->time.cpu_us, 600);
  struct overall_totals totals = totals_overall(&profile, PROFILE_ALL_PROCESSES);
  assert_int_equal(totals.not_sampled_cpu_us, 360);
  assert_int_equal(totals.sampling.profiler_cpu_us, 43 + 43 + 500);
  assert_int_equal(totals.sampling.cpu_samples, 13);
  assert_int_equal(totals.sampling.lost_samples, 2);
  profile_free(&profile);
}

static void merge_run(struct profile *profile, const char *host, uint64_t started_unix_us,
                      const char *source) {
  struct draft draft = begin_with_one_process(host, started_unix_us);
  draft_process(&draft, 1, PROCESS_ORIGIN_FORK, "python");
  draft_source(&draft, "a.py", 1, source);
  draft_sample(&draft, 2, draft_stack(&draft, 0, "a.py:work:2"), 10, 10);
  draft_end(&draft, 1000);
  assert_int_equal(draft_finish(&draft, profile), PROFILE_OK);
}

static void merged_runs_share_code_and_a_clock_but_not_processes(void **state) {
  (void)state;
  struct profile profile = {0};
  merge_run(&profile, "late", 7300, "");
  merge_run(&profile, "early", 7000, "");
  assert_int_equal(profile.stacks.count, 1);
  assert_int_equal(profile_elapsed_us(&profile), 1300);
  assert_int_equal(profile.process_count, 4);
  const struct profile_process *worker = profile_process(&profile, 4);
  assert_int_equal(worker->parent, 3);
  assert_int_equal(worker->start_unix_us, 7000);
  assert_int_equal(worker->time.cpu_us, 10);
  assert_string_equal(profile_text(&profile, profile.runs[worker->run].host).data, "early");
  profile_free(&profile);
}

static void line_that_differs_between_copies_of_a_file_has_no_text(void **state) {
  (void)state;
  struct profile profile = {0};
  merge_run(&profile, "a", 0, "same\nold\n");
  merge_run(&profile, "a", 0, "same\nnew\nadded\n");
  merge_run(&profile, "a", 0, "same\nnew\n");
  assert_string_equal(profile_source_line(&profile, 1, 1).data, "same");
  assert_string_equal(profile_source_line(&profile, 1, 2).data, "");
  assert_string_equal(profile_source_line(&profile, 1, 3).data, "added");
  assert_string_equal(profile_source_line(&profile, 1, 4).data, "");
  profile_free(&profile);
}

static void pickled_function_gets_its_file_back_if_only_one_defines_it(void **state) {
  (void)state;
  static const struct {
    const char *name;
    uint64_t line;
    const char *path;
  } cases[] = {
      {"work", 1, "a.py"},
      {"work.<locals>.<listcomp>", 2, "a.py"},
      {"<listcomp>", 2, "a.py"},
      {"Model.fit", 4, "a.py"},
      {"<lambda>", 2, "b.py"},
      {"work", 2, DYNAMIC_CODE_PATH},
      {"twin", 8, DYNAMIC_CODE_PATH},
      {"other.<locals>.<genexpr>", 2, DYNAMIC_CODE_PATH},
  };
  struct draft draft = begin_with_one_process("a", 0);
  draft_source(&draft, "a.py", 1,
               "def work(n):\n  [i for i in n]\nclass Model:\n  @cache(\n"
               "    size=1)\n  @other\n  async def fit(self): pass\ndef twin():\n");
  draft_source(&draft, "b.py", 1, "def worker():\n  return lambda: 1\n\n\n\n\n\ndef twin():\n");
  uint64_t file =
      DRAFT_ADD(&draft, RECORD_FILE, .file = {record_text(DYNAMIC_CODE_PATH), FILE_ORIGIN_PACKAGE});
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    DRAFT_ADD(&draft, RECORD_FUNCTION,
              .function = {file, cases[i].line, record_text(cases[i].name)});
  }
  struct profile profile = {0};
  assert_int_equal(draft_finish(&draft, &profile), PROFILE_OK);
  for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
    assert_string_equal(profile_path(&profile, profile_function(&profile, i + 1)->file).data,
                        cases[i].path);
  }
  profile_free(&profile);
}

static void records_of_the_largest_size_are_read(void **state) {
  (void)state;
  static const char path[RECORD_MAX_SIZE_BYTES - 9];
  struct draft draft = begin_with_one_process("a", 0);
  for (size_t i = 0; i < 3; i++) {
    DRAFT_ADD(&draft, RECORD_FILE, .file = {{path, sizeof(path) - i}, 0});
  }
  draft_end(&draft, 1);
  struct profile profile = {0};
  assert_int_equal(draft_finish(&draft, &profile), PROFILE_OK);
  assert_int_equal(profile_path(&profile, 3).size, sizeof(path) - 2);
  profile_free(&profile);
}

static void a_growing_profile_may_hold_what_looks_like_an_ending(void **state) {
  (void)state;
  struct draft draft = draft_begin("a", 0);
  DRAFT_ADD(&draft, RECORD_FILE, .file = {record_text("\x92\x0c"), FILE_ORIGIN_USER});
  DRAFT_ADD(&draft, RECORD_CHECKPOINT, .checkpoint.time_us = 1);
  struct profile profile = {0};
  assert_int_equal(draft_finish(&draft, &profile), PROFILE_OK);
  assert_true(profile.is_cut_off);
  profile_free(&profile);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_growing_profile_may_hold_what_looks_like_an_ending),
      cmocka_unit_test(repeated_definitions_and_samples_take_no_more_room),
      cmocka_unit_test(waiting_thread_is_extended_to_its_process_end_or_the_last_checkpoint),
      cmocka_unit_test(cpu_time_beyond_the_samples_and_the_sampler_is_not_sampled),
      cmocka_unit_test(merged_runs_share_code_and_a_clock_but_not_processes),
      cmocka_unit_test(line_that_differs_between_copies_of_a_file_has_no_text),
      cmocka_unit_test(pickled_function_gets_its_file_back_if_only_one_defines_it),
      cmocka_unit_test(records_of_the_largest_size_are_read),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
