/* What the reader keeps of a run: pauses, spans and labels. */
#include "profiler/model/label_names.h"
#include "tests/unit/model/draft.h"

enum {
  START_US = 1000000,
  ROUND_COUNT = 300,
  RUN_US = 200,
};

static uint64_t add_label(struct draft *draft, uint64_t outer, const char *name) {
  uint64_t function = DRAFT_ADD(draft, RECORD_FUNCTION, .function.name = record_text(name));
  return DRAFT_ADD(draft, RECORD_STACK, .stack = {.parent = outer, .function = function});
}

static uint64_t add_labelled_context(struct draft *draft, uint64_t label) {
  uint64_t function = DRAFT_ADD(draft, RECORD_FUNCTION, .function.name = record_text("f"));
  uint64_t stack = DRAFT_ADD(draft, RECORD_STACK, .stack = {.function = function});
  return draft_context(draft, (struct record_context){.stack = stack, .label = label});
}

/* Returns how many microseconds are neither paused nor outside the selection, by counting them. */
static uint64_t add_random_pauses(struct draft *draft, struct profile_selection selection,
                                  uint64_t *seed) {
  uint64_t counted_us = 0;
  bool is_paused = false;
  for (uint64_t time_us = 0; time_us < RUN_US; time_us++) {
    if (random_next(seed) % 16 == 0) {
      is_paused = random_next(seed) % 2 == 0;
      DRAFT_ADD(draft, RECORD_EVENT, .event = {is_paused ? EVENT_PAUSED : EVENT_RESUMED, time_us});
    }
    counted_us += !is_paused && time_us >= selection.from_us &&
                  (selection.until_us == 0 || time_us < selection.until_us);
  }
  return counted_us;
}

static void assert_thread_fills_run(const struct profile *profile, uint64_t counted_us) {
  const struct profile_thread *thread = profile_thread(profile, 1);
  uint64_t sums_us[2] = {0};
  for (size_t i = 0; i < thread->sample_count; i++) {
    sums_us[thread->samples[i].stack != 0] += thread->samples[i].time.wall_us;
  }
  assert_int_equal(thread->start_unix_us, profile->runs[0].start_unix_us);
  assert_int_equal(thread->end_unix_us, profile->runs[0].end_unix_us);
  assert_int_equal(sums_us[0], profile->runs[0].paused_us);
  assert_int_equal(sums_us[1], counted_us);
}

static void samples_are_cut_at_every_pause_and_at_the_span(void **state) {
  (void)state;
  for (uint64_t round = 1; round <= ROUND_COUNT; round++) {
    uint64_t seed = round;
    struct profile profile = {.keeps_samples = true};
    profile.selection.from_us = round % 2 * (random_next(&seed) % (RUN_US / 2));
    profile.selection.until_us = round % 3 == 0 ? RUN_US - random_next(&seed) % (RUN_US / 2) : 0;
    struct draft draft = draft_begin("a", START_US);
    uint64_t thread = draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python");
    uint64_t context = add_labelled_context(&draft, 0);
    uint64_t counted_us = add_random_pauses(&draft, profile.selection, &seed);
    for (uint64_t left_us = RUN_US, wall_us; left_us > 0; left_us -= wall_us) {
      wall_us = 1 + random_next(&seed) % left_us;
      draft_sample_in(&draft, thread, context, 4 * wall_us, wall_us);
    }
    draft_end(&draft, RUN_US);
    assert_int_equal(draft_finish(&draft, &profile), PROFILE_OK);
    assert_int_equal(profile_process(&profile, 1)->time.wall_us, counted_us);
    assert_int_equal(profile_process(&profile, 1)->time.cpu_us, 4 * counted_us);
    assert_thread_fills_run(&profile, counted_us);
    profile_free(&profile);
  }
}

/* The root starts a child under "job", which starts another under "step". Each start site comes
 * after the samples. */
static void read_family(struct profile *profile, const char *label) {
  struct draft draft = draft_begin("a", START_US);
  uint64_t root = draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python");
  uint64_t child = draft_process(&draft, root, PROCESS_ORIGIN_FORK, "python");
  uint64_t grandchild = draft_process(&draft, child, PROCESS_ORIGIN_SPAWN, "python");
  uint64_t job = add_label(&draft, 0, "job");
  uint64_t plain = add_labelled_context(&draft, 0);
  uint64_t in_job = add_labelled_context(&draft, job);
  uint64_t in_step = add_labelled_context(&draft, add_label(&draft, job, "step"));
  draft_sample_in(&draft, root, plain, 1, 1);
  draft_sample_in(&draft, root, in_job, 2, 2);
  draft_sample_in(&draft, child, plain, 4, 4);
  draft_sample_in(&draft, child, in_step, 8, 8);
  draft_sample_in(&draft, grandchild, plain, 16, 16);
  draft_start_site(&draft, grandchild, in_step);
  draft_start_site(&draft, child, in_job);
  draft_end(&draft, RUN_US);
  *profile = (struct profile){.selection.label = label};
  assert_int_equal(draft_finish(&draft, profile), PROFILE_OK);
}

static uint64_t selected_cpu_us(const char *label) {
  struct profile profile;
  read_family(&profile, label);
  uint64_t cpu_us = 0;
  for (uint32_t id = 1; id <= profile.process_count; id++) {
    const struct profile_process *process = profile_process(&profile, id);
    assert_int_equal(process->is_left_out, process->time.cpu_us == 0);
    cpu_us += process->time.cpu_us;
  }
  assert_int_equal(profile.selection.has_found_label, cpu_us > 0);
  profile_free(&profile);
  return cpu_us;
}

static void a_label_selects_the_processes_started_under_it(void **state) {
  (void)state;
  assert_int_equal(selected_cpu_us("job"), 2 + 4 + 8 + 16);
  assert_int_equal(selected_cpu_us("step"), 8 + 16);
  assert_int_equal(selected_cpu_us("absent"), 0);
}

static void an_inherited_name_does_not_come_twice(void **state) {
  (void)state;
  struct profile profile;
  read_family(&profile, NULL);
  uint32_t step = profile_process(&profile, 3)->label;
  assert_string_equal(label_name(&profile, step).data, "step");
  assert_string_equal(label_name(&profile, label_outer(&profile, step)).data, "job");
  assert_int_equal(label_outer(&profile, label_outer(&profile, step)), 0);
  profile_free(&profile);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(samples_are_cut_at_every_pause_and_at_the_span),
      cmocka_unit_test(a_label_selects_the_processes_started_under_it),
      cmocka_unit_test(an_inherited_name_does_not_come_twice),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
