/* Profiles of other releases: format 1, and format 2 with what a later release may add. */
#include "profiler/format/checksum.h"
#include "profiler/model/label_names.h"
#include "profiler/model/totals.h"
#include "tests/unit/model/draft.h"

/* Adds a record of any type, whose fields are numbers below 128. */
#define ADD_NUMBERS(draft, ...)                                                                    \
  add_numbers(draft, (const char[]){__VA_ARGS__}, sizeof((const char[]){__VA_ARGS__}))

enum {
  TAG_FIXARRAY = 0x90,
  OLD_START_SITE = 14,
  OLD_PAUSE = 25,
  OLD_DEATH = 34,
  LATER = 60, /* As a type, a kind of event or an activity. */
};

static void add_numbers(struct draft *draft, const char *numbers, size_t count) {
  char tag = (char)(TAG_FIXARRAY + count);
  draft_add_bytes(draft, &tag, 1);
  draft_add_bytes(draft, numbers, count);
}

/* It has a root, a child, and the functions "job" and "work". */
static struct draft begin(uint64_t version) {
  struct draft draft = {.checksum = CHECKSUM_START};
  DRAFT_ADD(
      &draft, RECORD_HEADER,
      .header = {.magic = record_text(RECORD_MAGIC), .version = version, .started_unix_us = 1});
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python");
  draft_process(&draft, 1, PROCESS_ORIGIN_FORK, "python");
  DRAFT_ADD(&draft, RECORD_FUNCTION, .function.name = record_text("job"));
  DRAFT_ADD(&draft, RECORD_FUNCTION, .function.name = record_text("work"));
  return draft;
}

static void finish(struct draft *draft, struct profile *profile) {
  draft_end(draft, 100);
  assert_int_equal(draft_finish(draft, profile), PROFILE_OK);
}

static uint64_t total(const struct profile *profile, enum measure measure) {
  return totals_of_measure(profile, PROFILE_ALL_PROCESSES, measure);
}

static void a_stack_of_format_1_is_a_stack_and_a_context(void **state) {
  (void)state;
  struct draft draft = begin(1);
  ADD_NUMBERS(&draft, RECORD_STACK, 0, 1, 0);
  ADD_NUMBERS(&draft, RECORD_STACK, 0, 2, 7, ACTIVITY_PYTHON, 0);
  ADD_NUMBERS(&draft, RECORD_CONTEXT, 1); /* Means nothing in format 1, and takes no number. */
  ADD_NUMBERS(&draft, RECORD_STACK, 0, 2, 7, ACTIVITY_GC, 1);
  draft_sample_in(&draft, 1, 2, 10, 10);
  draft_sample_in(&draft, 1, 3, 20, 20);
  struct profile profile = {.selection.label = "job"};
  finish(&draft, &profile);
  assert_int_equal(profile.stacks.count, 2);
  assert_int_equal(total(&profile, MEASURE_CPU), 20);
  assert_int_equal(total(&profile, MEASURE_GC), 20);
  assert_false(measure_is_recorded(&profile, MEASURE_GUESSED_CPU));
  profile_free(&profile);
}

static void the_point_records_of_format_1_are_events(void **state) {
  (void)state;
  struct draft draft = begin(1);
  ADD_NUMBERS(&draft, RECORD_STACK, 0, 1, 0);
  ADD_NUMBERS(&draft, RECORD_STACK, 0, 2, 7, ACTIVITY_UNKNOWN, 1);
  ADD_NUMBERS(&draft, OLD_START_SITE, 2, 2);
  ADD_NUMBERS(&draft, OLD_PAUSE, 10, 1, 0);
  ADD_NUMBERS(&draft, OLD_PAUSE, 40, 0, 0);
  ADD_NUMBERS(&draft, OLD_DEATH, 2, 9, 1);
  struct profile profile = {0};
  finish(&draft, &profile);
  const struct profile_process *child = profile_process(&profile, 2);
  assert_int_equal(profile_stack(&profile, child->start_stack)->line, 7);
  assert_string_equal(label_name(&profile, child->label).data, "job");
  assert_int_equal(child->memory.death.signal, 9);
  assert_true(child->memory.death.is_out_of_memory);
  assert_int_equal(profile.runs[0].paused_us, 30);
  profile_free(&profile);
}

static void a_malformed_record_of_format_1_is_refused(void **state) {
  (void)state;
  static const char death_with_text[] = "\x93\x22\x01\xc4\x00";
  struct draft draft = begin(1);
  draft_add_bytes(&draft, death_with_text, sizeof(death_with_text) - 1);
  struct profile profile = {0};
  assert_int_equal(draft_finish(&draft, &profile), PROFILE_BAD_RECORD);
  profile_free(&profile);
}

static void runs_of_both_formats_merge(void **state) {
  (void)state;
  struct draft older = begin(1);
  ADD_NUMBERS(&older, RECORD_STACK, 0, 2, 7, ACTIVITY_PYTHON, 0);
  draft_sample_in(&older, 1, 1, 10, 10);
  struct draft newer = begin(2);
  ADD_NUMBERS(&newer, RECORD_STACK, 0, 2, 7);
  ADD_NUMBERS(&newer, RECORD_CONTEXT, 1, 0, ACTIVITY_PYTHON, 1);
  draft_sample_in(&newer, 1, 1, 20, 20);
  struct profile profile = {0};
  finish(&newer, &profile);
  finish(&older, &profile);
  assert_int_equal(profile.stacks.count, 1);
  assert_int_equal(total(&profile, MEASURE_PYTHON), 30);
  assert_int_equal(total(&profile, MEASURE_GUESSED_CPU), 20);
  profile_free(&profile);
}

static void later_fields_types_and_events_are_skipped(void **state) {
  (void)state;
  static const char thread_end_with_text_and_numbers[] = "\x94\x08\x01\xc4\x02hi\x92\x01\x02";
  struct draft draft = begin(2);
  ADD_NUMBERS(&draft, RECORD_STACK, 0, 2, 7, LATER, LATER);
  ADD_NUMBERS(&draft, LATER, 1, 2, 3);
  ADD_NUMBERS(&draft, RECORD_CONTEXT, 1, 0, ACTIVITY_PYTHON, 0, 1);
  ADD_NUMBERS(&draft, RECORD_CONTEXT, 1, 0, ACTIVITY_PYTHON, 0, 2);
  ADD_NUMBERS(&draft, RECORD_EVENT, LATER, 5, LATER, LATER, LATER, LATER, LATER, LATER);
  ADD_NUMBERS(&draft, RECORD_EVENT, EVENT_KILLED, 5, 2, 0, 0, 9, 0, 0, LATER);
  draft_sample_in(&draft, 1, 1, 10, 10);
  draft_sample_in(&draft, 1, 2, 20, 20);
  draft_add_bytes(&draft, thread_end_with_text_and_numbers,
                  sizeof(thread_end_with_text_and_numbers) - 1);
  struct profile profile = {0};
  finish(&draft, &profile);
  assert_int_equal(profile_process(&profile, 1)->stacks.count, 1);
  assert_int_equal(total(&profile, MEASURE_PYTHON), 30);
  assert_int_equal(profile_process(&profile, 2)->memory.death.signal, 9);
  profile_free(&profile);
}

static void the_time_of_a_later_activity_is_kept_as_unknown_and_blocked(void **state) {
  (void)state;
  struct draft draft = begin(2);
  ADD_NUMBERS(&draft, RECORD_STACK, 0, 2, 7);
  ADD_NUMBERS(&draft, RECORD_CONTEXT, 1, 0, LATER);
  draft_sample_in(&draft, 1, 1, 10, 30);
  struct profile profile = {0};
  finish(&draft, &profile);
  assert_int_equal(total(&profile, MEASURE_UNKNOWN), 10);
  assert_int_equal(total(&profile, MEASURE_BLOCKED), 20);
  profile_free(&profile);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_stack_of_format_1_is_a_stack_and_a_context),
      cmocka_unit_test(the_point_records_of_format_1_are_events),
      cmocka_unit_test(a_malformed_record_of_format_1_is_refused),
      cmocka_unit_test(runs_of_both_formats_merge),
      cmocka_unit_test(later_fields_types_and_events_are_skipped),
      cmocka_unit_test(the_time_of_a_later_activity_is_kept_as_unknown_and_blocked),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
