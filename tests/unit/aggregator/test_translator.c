#include "profiler/aggregator/recording/translator.h"
#include "tests/unit/aggregator/scratch.h"

static struct translator connect_peer(struct scratch *scratch) {
  struct translator translator;
  assert_true(translator_init(&translator, &scratch->catalog, record_text(scratch->folder)));
  assert_true(translator_add_file(&translator, &(struct record_file){.path = record_text("<a>")}));
  return translator;
}

static bool add_function(struct translator *translator, uint64_t file, const char *name) {
  return translator_add_function(
      translator, &(struct record_function){.file = file, .line = 1, .name = record_text(name)});
}

static bool add_stack(struct translator *translator, uint64_t parent, uint64_t function) {
  return translator_add_stack(
      translator, &(struct record_stack){.parent = parent, .function = function, .line = 1});
}

static uint32_t stack_id(const struct translator *translator, uint64_t stack) {
  uint32_t id = 0;
  assert_true(translator_find_stack(translator, stack, &id));
  return id;
}

static void peers_share_definitions_whatever_their_order(void **state) {
  struct scratch *scratch = *state;
  struct translator first = connect_peer(scratch);
  struct translator second = connect_peer(scratch);
  assert_true(add_function(&first, 1, "outer") && add_function(&first, 1, "inner"));
  assert_true(add_stack(&first, 0, 1) && add_stack(&first, 1, 2));
  assert_true(add_function(&second, 1, "inner") && add_function(&second, 1, "outer"));
  assert_true(add_stack(&second, 0, 1) && add_stack(&second, 0, 2) && add_stack(&second, 2, 1));

  assert_int_equal(stack_id(&second, 3), stack_id(&first, 2));
  assert_int_equal(scratch_count(scratch, RECORD_FILE), 1);
  assert_int_equal(scratch_count(scratch, RECORD_FUNCTION), 2);
  assert_int_equal(scratch_count(scratch, RECORD_STACK), 3);
  struct record_stack stack = scratch_record(scratch, RECORD_STACK, stack_id(&second, 3))->stack;
  assert_int_equal(stack.parent, stack_id(&second, 2));
  assert_bytes_equal(scratch_record(scratch, RECORD_FUNCTION, stack.function)->function.name,
                     "inner");
  translator_free(&first);
  translator_free(&second);
}

static void reference_to_nothing_is_refused(void **state) {
  struct translator translator = connect_peer(*state);
  uint32_t id = 0;
  assert_false(add_function(&translator, 2, "f"));
  assert_true(add_function(&translator, 0, RECORD_NAME_INTERPRETER));
  assert_false(add_stack(&translator, 0, 0));
  assert_false(add_stack(&translator, 0, 2));
  assert_false(add_stack(&translator, 1, 1));
  assert_false(translator_find_stack(&translator, 1, &id));
  assert_int_equal(scratch_count(*state, RECORD_STACK), 0);
  translator_free(&translator);
}

static uint32_t context_id(struct translator *translator, struct record_context context) {
  uint32_t id = 0;
  assert_true(translator_intern_context(translator, context, &id));
  return id;
}

static void equal_contexts_are_defined_once_in_the_numbers_of_the_profile(void **state) {
  struct translator first = connect_peer(*state);
  struct translator second = connect_peer(*state);
  assert_true(add_function(&first, 1, "f") && add_stack(&first, 0, 1) && add_stack(&first, 1, 1));
  assert_true(add_function(&second, 1, "g") && add_stack(&second, 0, 1));
  assert_true(add_function(&second, 1, "f") && add_stack(&second, 0, 2) &&
              add_stack(&second, 2, 2));

  assert_int_equal(context_id(&second, (struct record_context){3, 2, ACTIVITY_GC, 1}), 1);
  assert_int_equal(context_id(&first, (struct record_context){2, 1, ACTIVITY_GC, 1}), 1);
  assert_int_equal(context_id(&first, (struct record_context){2, 1, ACTIVITY_GC, 0}), 2);
  assert_int_equal(context_id(&first, (struct record_context){2, 1, ACTIVITY_GIL, 1}), 3);
  assert_int_equal(context_id(&first, (struct record_context){2, 0, ACTIVITY_GC, 1}), 4);
  assert_int_equal(context_id(&first, (struct record_context){0, 1, ACTIVITY_GC, 1}), 0);
  struct record_context written = scratch_record(*state, RECORD_CONTEXT, 1)->context;
  assert_memory_equal(&written, (&(struct record_context){2, 1, ACTIVITY_GC, 1}), sizeof(written));
  translator_free(&first);
  translator_free(&second);
}

static void context_that_makes_no_sense_is_refused(void **state) {
  static const struct record_context contexts[] = {
      {.stack = 2},
      {.stack = 1, .label = 2},
      {.stack = 1, .activity = ACTIVITY_COUNT},
      {.stack = 1, .is_estimate = 2},
  };
  struct translator translator = connect_peer(*state);
  assert_true(add_function(&translator, 1, "f") && add_stack(&translator, 0, 1));
  for (size_t i = 0; i < sizeof(contexts) / sizeof(*contexts); i++) {
    uint32_t id = 0;
    assert_false(translator_intern_context(&translator, contexts[i], &id));
  }
  assert_int_equal(scratch_count(*state, RECORD_CONTEXT), 0);
  translator_free(&translator);
}

static void stack_may_be_as_deep_as_the_limit_and_no_deeper(void **state) {
  struct translator translator = connect_peer(*state);
  assert_true(add_function(&translator, 1, "f"));
  for (uint64_t parent = 0; parent < RECORD_MAX_STACK_DEPTH; parent++) {
    assert_true(add_stack(&translator, parent, 1));
  }
  assert_false(add_stack(&translator, RECORD_MAX_STACK_DEPTH, 1));
  translator_free(&translator);
}

static void forgetting_makes_room_for_more_numbers(void **state) {
  struct translator translator = connect_peer(*state);
  assert_true(add_function(&translator, 1, "f"));
  for (size_t i = 0; i < RECORD_MAX_PIPE_IDS; i++) {
    assert_true(add_stack(&translator, 0, 1));
  }
  assert_false(add_stack(&translator, 0, 1));
  translator_forget(&translator);
  assert_false(add_stack(&translator, 0, 1));
  assert_true(add_function(&translator, 0, "g") && add_stack(&translator, 0, 1));
  assert_int_equal(stack_id(&translator, 1), 2);
  translator_free(&translator);
}

static void full_index_of_contexts_is_forgotten_and_numbers_run_on(void **state) {
  struct scratch *scratch = *state;
  struct catalog *catalog = &scratch->catalog;
  catalog->limits.contexts = 3;
  for (uint32_t stack = 1; stack <= 3; stack++) {
    assert_int_equal(catalog_context(catalog, (struct record_context){.stack = stack}), stack);
  }
  assert_int_equal(catalog_context(catalog, (struct record_context){.stack = 1}), 4);
  assert_int_equal(catalog_context(catalog, (struct record_context){.stack = 1}), 4);
  assert_int_equal(scratch_record(scratch, RECORD_CONTEXT, 4)->context.stack, 1);
}

/* Sends a stack whose functions are named by one letter each, the outermost first. */
static uint32_t send_stack(struct translator *translator, const char *letters) {
  uint64_t stack = 0;
  for (; *letters != '\0'; letters++) {
    assert_true(add_function(translator, 1, (const char[]){*letters, '\0'}));
    assert_true(add_stack(translator, stack, translator->functions.count));
    stack = translator->stack_count;
  }
  return stack_id(translator, stack);
}

/* Omitted frames show as `[`. */
static void assert_letters(struct scratch *scratch, uint64_t stack, const char *letters) {
  for (size_t i = strlen(letters); i-- > 0;) {
    struct record_stack frame = scratch_record(scratch, RECORD_STACK, stack)->stack;
    assert_int_equal(
        scratch_record(scratch, RECORD_FUNCTION, frame.function)->function.name.data[0],
        letters[i]);
    stack = frame.parent;
  }
  assert_int_equal(stack, 0);
}

static void new_stacks_lose_detail_step_by_step_and_known_ones_none(void **state) {
  struct scratch *scratch = *state;
  struct translator translator = connect_peer(scratch);
  scratch->catalog.limits.first_whole_stacks = 3;
  scratch->catalog.limits.shortened_stacks = 6;
  scratch->catalog.limits.stacks = 8;
  uint32_t known = send_stack(&translator, "abc");
  assert_letters(scratch, send_stack(&translator, "abd"), "abd");
  assert_int_equal(scratch->writer.losses, 0);
  assert_letters(scratch, send_stack(&translator, "abefg"), "ab[g");
  assert_letters(scratch, send_stack(&translator, "axyz"), "[z");
  assert_letters(scratch, send_stack(&translator, "axyw"), "[");
  assert_letters(scratch, send_stack(&translator, "abfeg"), "ab[g");
  assert_int_equal(send_stack(&translator, "abc"), known);
  assert_int_equal(scratch_count(scratch, RECORD_STACK), 8);
  assert_int_equal(scratch->writer.losses, loss_set_of(LOSS_PROFILE_LIMIT));
  translator_free(&translator);
}

static void room_for_whole_stacks_grows_with_cpu_time_up_to_a_limit(void **state) {
  struct scratch *scratch = *state;
  struct translator translator = connect_peer(scratch);
  scratch->catalog.limits.first_whole_stacks = 0;
  scratch->catalog.limits.whole_stacks = 4;
  scratch->catalog.sampled_cpu_us = UINT32_MAX;
  assert_letters(scratch, send_stack(&translator, "abcdefg"), "abcd[g");
  translator_free(&translator);
}

static void names_past_their_limits_share_one_definition(void **state) {
  struct scratch *scratch = *state;
  struct catalog *catalog = &scratch->catalog;
  catalog->limits.files = catalog->limits.functions = catalog->limits.wait_targets = 1;
  const char *const names[] = {"<a>", "<b>", "<c>", "<a>"};
  const uint32_t numbers[] = {1, 2, 2, 1};
  for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
    struct record_bytes name = record_text(names[i]);
    assert_int_equal(catalog_file(catalog, name, scratch->folder).id, numbers[i]);
    assert_int_equal(catalog_function(catalog, (struct catalog_code){0}, 0, name).id, numbers[i]);
    assert_int_equal(catalog_wait_target(catalog, (struct record_wait_target){TARGET_FILE, name}),
                     numbers[i]);
  }
  assert_bytes_equal(scratch_record(scratch, RECORD_FILE, 2)->file.path, "<other files>");
  assert_bytes_equal(scratch_record(scratch, RECORD_FUNCTION, 2)->function.name, "[others]");
  assert_int_equal(scratch_record(scratch, RECORD_WAIT_TARGET, 2)->wait_target.name.size, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(peers_share_definitions_whatever_their_order),
      SCRATCH_TEST(reference_to_nothing_is_refused),
      SCRATCH_TEST(equal_contexts_are_defined_once_in_the_numbers_of_the_profile),
      SCRATCH_TEST(context_that_makes_no_sense_is_refused),
      SCRATCH_TEST(stack_may_be_as_deep_as_the_limit_and_no_deeper),
      SCRATCH_TEST(forgetting_makes_room_for_more_numbers),
      SCRATCH_TEST(new_stacks_lose_detail_step_by_step_and_known_ones_none),
      SCRATCH_TEST(room_for_whole_stacks_grows_with_cpu_time_up_to_a_limit),
      SCRATCH_TEST(names_past_their_limits_share_one_definition),
      SCRATCH_TEST(full_index_of_contexts_is_forgotten_and_numbers_run_on),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
