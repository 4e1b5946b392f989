#include <stdlib.h>

#include "profiler/format/record_encoder.h"
#include "profiler/model/reading/profile_edges.h"
#include "profiler/model/totals.h"
#include "tests/unit/model/draft.h"

enum {
  SAMPLE_COUNT = 5,
  SAMPLE_US = 1000,
};

/* One process, thread, file, function and stack. */
static struct draft begin(void) {
  struct draft draft = draft_begin("host", 1700000000000000);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, "python|app.py");
  draft_plain_context(&draft, draft_stack(&draft, 0, "app.py:work:2"));
  return draft;
}

static struct draft whole_draft(size_t sample_ends[SAMPLE_COUNT]) {
  struct draft draft = begin();
  draft_source(&draft, "app.py", 1, "def work():\n    pass\n");
  for (size_t i = 0; i < SAMPLE_COUNT; i++) {
    draft_sample(&draft, 1, 1, SAMPLE_US, SAMPLE_US);
    sample_ends[i] = draft.size;
    DRAFT_ADD(&draft, RECORD_CHECKPOINT, .checkpoint = {.time_us = (i + 1) * SAMPLE_US});
  }
  draft_end(&draft, (uint64_t)SAMPLE_COUNT * SAMPLE_US);
  return draft;
}

static void assert_refused(struct draft *draft, enum profile_error error) {
  struct profile profile = {0};
  assert_string_equal(profile_error_message(draft_finish(draft, &profile)),
                      profile_error_message(error));
  profile_free(&profile);
}

static void profile_cut_at_any_byte_opens_up_to_its_last_whole_record(void **state) {
  (void)state;
  size_t sample_ends[SAMPLE_COUNT];
  struct draft draft = whole_draft(sample_ends);
  size_t whole_count = 0;
  for (size_t size = 0; size <= draft.size; size++) {
    whole_count += whole_count < SAMPLE_COUNT && sample_ends[whole_count] == size ? 1 : 0;
    struct profile profile = {0};
    struct profile_outcome outcome = draft_read_first(&draft, size, 1 + size % 7, &profile);
    assert_int_equal(outcome.error, PROFILE_OK);
    assert_int_equal(outcome.is_complete, size == draft.size);
    assert_int_equal(profile.is_cut_off, size < draft.size);
    assert_int_equal(profile_has_ending(draft.data, size), size == draft.size);
    assert_int_equal(totals_overall(&profile, PROFILE_ALL_PROCESSES).time.cpu_us,
                     whole_count * SAMPLE_US);
    profile_free(&profile);
  }
  free(draft.data);
}

/* No checksum covers a checkpoint's own times, and the last one cannot be told from a cut. */
static void any_flipped_bit_outside_checkpoints_is_noticed(void **state) {
  (void)state;
  struct draft draft = begin();
  draft_source(&draft, "app.py", 1, "def work():\n    pass\n");
  draft_sample(&draft, 1, 1, SAMPLE_US, SAMPLE_US);
  size_t covered_size = draft.size;
  draft_end(&draft, SAMPLE_US);
  uint8_t *bytes = (uint8_t *)draft.data;
  for (size_t bit = 0; bit < covered_size * 8; bit++) {
    struct profile profile = {0};
    bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    if (draft_read_first(&draft, draft.size, SIZE_MAX, &profile).error == PROFILE_OK) {
      fail_msg("bit %zu of byte %zu", bit % 8, bit / 8);
    }
    bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    profile_free(&profile);
  }
  free(draft.data);
}

static void foreign_and_newer_files_are_named_as_such(void **state) {
  (void)state;
  static const struct {
    struct record_bytes start;
    enum profile_error error;
  } cases[] = {
      {{"{", 1}, PROFILE_FOREIGN},
      {{"\x1f\x8b\x08", 3}, PROFILE_FOREIGN},
      {{"\x93\x00\xc4\x06profit\x01", 11}, PROFILE_FOREIGN},
      {{"\x94\x00\xc4\x06profpy\x03\x81", 12}, PROFILE_NEWER},
      {{"\xdc\x00\x20\x00\xc4\x06profpy\xcd", 13}, PROFILE_NEWER},
      {{"\x93\x00\xc4\x06profpy\x00", 11}, PROFILE_BAD_RECORD},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct draft draft = {0};
    draft_add_bytes(&draft, cases[i].start.data, cases[i].start.size);
    assert_refused(&draft, cases[i].error);
  }
}

static void records_that_make_no_sense_are_refused(void **state) {
  (void)state;
  static const uint64_t missing_context[] = {2, 1, 1};
  static const uint64_t huge_time[] = {1, UINT64_MAX, 1};
  static const uint64_t huge_sum[] = {1, UINT64_C(1) << 60, 0, 1, UINT64_C(1) << 60, 0};
  static const struct {
    struct record record;
    enum profile_error error;
  } cases[] = {
      {{RECORD_HEADER, .header = {.version = 1}}, PROFILE_BAD_ORDER},
      {{RECORD_SOURCE, .source = {.file = 0}}, PROFILE_BAD_REFERENCE},
      {{RECORD_SOURCE, .source = {1, UINT32_MAX, {"a\nb\n", 4}}}, PROFILE_BAD_NUMBER},
      {{RECORD_FUNCTION, .function = {.file = 2}}, PROFILE_BAD_REFERENCE},
      {{RECORD_STACK, .stack = {.parent = 2, .function = 1}}, PROFILE_BAD_REFERENCE},
      {{RECORD_STACK, .stack = {.function = 0}}, PROFILE_BAD_REFERENCE},
      {{RECORD_STACK, .stack = {.function = 1, .line = UINT64_MAX}}, PROFILE_BAD_NUMBER},
      {{RECORD_CONTEXT, .context = {.stack = 2}}, PROFILE_BAD_REFERENCE},
      {{RECORD_CONTEXT, .context = {.stack = 1, .label = 2}}, PROFILE_BAD_REFERENCE},
      {{RECORD_EVENT, .event = {.kind = EVENT_ORPHANED}}, PROFILE_BAD_REFERENCE},
      {{RECORD_EVENT, .event = {.kind = EVENT_KILLED, .process = 2}}, PROFILE_BAD_REFERENCE},
      {{RECORD_EVENT, .event = {.kind = EVENT_STARTED, .process = 1, .context = 2}},
       PROFILE_BAD_REFERENCE},
      {{RECORD_EVENT, .event = {.kind = EVENT_PAUSED, .time_us = UINT64_MAX}}, PROFILE_BAD_NUMBER},
      {{RECORD_PROCESS, .process = {.parent = 2}}, PROFILE_BAD_REFERENCE},
      {{RECORD_THREAD, .thread = {.owner = 2}}, PROFILE_BAD_REFERENCE},
      {{RECORD_SAMPLES, .samples = {.thread = 2}}, PROFILE_BAD_REFERENCE},
      {{RECORD_SAMPLES, .samples = {1, {missing_context, 3}}}, PROFILE_BAD_REFERENCE},
      {{RECORD_SAMPLES, .samples = {1, {missing_context, 2}}}, PROFILE_BAD_RECORD},
      {{RECORD_SAMPLES, .samples = {1, {huge_time, 3}}}, PROFILE_BAD_NUMBER},
      {{RECORD_SAMPLES, .samples = {1, {huge_sum, 6}}}, PROFILE_BAD_NUMBER},
      {{RECORD_THREAD_END, .thread_end = {0}}, PROFILE_BAD_REFERENCE},
      {{RECORD_USAGE, .usage = {.process = 0}}, PROFILE_BAD_REFERENCE},
      {{RECORD_USAGE, .usage = {.process = 1, .cpu_us = UINT64_MAX}}, PROFILE_BAD_NUMBER},
      {{RECORD_PROCESS_END, .process_end = {.process = 2}}, PROFILE_BAD_REFERENCE},
      {{RECORD_CHECKPOINT, .checkpoint = {.time_us = UINT64_MAX}}, PROFILE_BAD_NUMBER},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct draft draft = begin();
    draft_add(&draft, &cases[i].record);
    assert_refused(&draft, cases[i].error);
  }
}

static void nothing_may_follow_the_end_of_the_run(void **state) {
  (void)state;
  struct draft draft = begin();
  draft_end(&draft, 1);
  draft_add_bytes(&draft, "\x92", 1);
  assert_refused(&draft, PROFILE_BAD_ORDER);
}

/* Generates its records as they are read, so that a test of a limit needs no large file. */
struct endless_input {
  struct draft start;
  struct record (*record_at)(uint64_t number);
  uint64_t count;
};

static ptrdiff_t read_endless(void *context, char *buffer, size_t capacity) {
  struct endless_input *input = context;
  if (input->count == 0) {
    memcpy(buffer, input->start.data, input->start.size);
    input->count = 1;
    return (ptrdiff_t)input->start.size;
  }
  struct record record = input->record_at(input->count++);
  size_t size = record_encode(&record, buffer, capacity);
  assert_true(size <= capacity);
  return (ptrdiff_t)size;
}

static struct record deeper_stack(uint64_t number) {
  return (struct record){RECORD_STACK, .stack = {.parent = number, .function = 1}};
}

static struct record further_file(uint64_t number) {
  static uint64_t path;
  path = number;
  return (struct record){RECORD_FILE, .file = {.path = {(const char *)&path, sizeof(path)}}};
}

static struct record further_function(uint64_t number) {
  return (struct record){RECORD_FUNCTION, .function = {.line = number}};
}

static struct record further_process(uint64_t number) {
  return (struct record){RECORD_PROCESS, .process = {.pid = number}};
}

static struct record further_source_line(uint64_t number) {
  return (struct record){RECORD_SOURCE, .source = {1, number, {"\n", 1}}};
}

static void endless_input_is_refused_just_past_a_limit(void **state) {
  (void)state;
  static const struct {
    struct record (*record_at)(uint64_t number);
    uint64_t refused_number; /* `begin` has added the first of all but source lines. */
    enum profile_error error;
  } cases[] = {
      {deeper_stack, RECORD_MAX_STACK_DEPTH, PROFILE_STACK_TOO_DEEP},
      {further_file, PROFILE_MAX_FILES, PROFILE_TOO_MANY_FILES},
      {further_function, PROFILE_MAX_FUNCTIONS, PROFILE_TOO_MANY_FUNCTIONS},
      {further_process, PROFILE_MAX_PROCESSES, PROFILE_TOO_MANY_PROCESSES},
      {further_source_line, PROFILE_MAX_SOURCE_LINES + 1, PROFILE_TOO_MANY_SOURCE_LINES},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct endless_input endless = {.start = begin(), .record_at = cases[i].record_at};
    struct profile profile = {0};
    struct profile_input input = {read_endless, &endless};
    assert_int_equal(profile_read(&profile, input).error, cases[i].error);
    assert_int_equal(endless.count - 1, cases[i].refused_number);
    profile_free(&profile);
    free(endless.start.data);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(profile_cut_at_any_byte_opens_up_to_its_last_whole_record),
      cmocka_unit_test(any_flipped_bit_outside_checkpoints_is_noticed),
      cmocka_unit_test(foreign_and_newer_files_are_named_as_such),
      cmocka_unit_test(records_that_make_no_sense_are_refused),
      cmocka_unit_test(nothing_may_follow_the_end_of_the_run),
      cmocka_unit_test(endless_input_is_refused_just_past_a_limit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
