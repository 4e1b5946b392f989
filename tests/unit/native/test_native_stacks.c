#include "tests/unit/aggregator/scratch.h"

#include "profiler/aggregator/recording/native_stacks.h"
#include "profiler/aggregator/recording/stack_merger.h"

enum {
  PYTHON_DEPTH = 3,
  /* Of libraries whose files do not exist. */
  LIBRARY_BYTES = 0x1000,
  IN_FIRST = 0x10000,
  IN_SECOND = 0x20000,
  IN_INTERPRETER = 0x30000,
  IN_LIBC = 0x40000,
  TEXT_SIZE = 256,
};

static const uint64_t no_registers[NATIVE_MAX_REGISTERS];

/* Its stacks are a, a > b and a > b > c. */
static struct translator start_translator(struct scratch *scratch) {
  static const char *const names[PYTHON_DEPTH] = {"a", "b", "c"};
  struct translator translator;
  assert_true(translator_init(&translator, &scratch->catalog, record_text("")));
  for (uint64_t i = 0; i < PYTHON_DEPTH; i++) {
    struct record_stack stack = {.parent = i, .function = i + 1};
    assert_true(translator_add_function(&translator,
                                        &(struct record_function){.name = record_text(names[i])}));
    assert_true(translator_add_stack(&translator, &stack));
  }
  return translator;
}

static void assert_stack(struct scratch *scratch, uint64_t id, const char *innermost_first) {
  char text[TEXT_SIZE] = "";
  while (id != 0) {
    struct record_stack stack = scratch_record(scratch, RECORD_STACK, id)->stack;
    struct record_bytes name =
        scratch_record(scratch, RECORD_FUNCTION, stack.function)->function.name;
    strncat(text, name.data, name.size);
    id = stack.parent;
  }
  assert_string_equal(text, innermost_first);
}

static void assert_merged(struct scratch *scratch, struct stack_merge merge, const char *expected) {
  static const char *const paths[] = {"/none/1", "/none/2", "/none/python", "/none/libc"};
  static const enum native_role roles[] = {NATIVE_ROLE_LIBRARY, NATIVE_ROLE_LIBRARY,
                                           NATIVE_ROLE_INTERPRETER, NATIVE_ROLE_RUNTIME};
  struct translator translator = start_translator(scratch);
  struct address_space space = {0};
  scratch->catalog.libraries = library_store_create();
  for (uint64_t i = 0; i < sizeof(paths) / sizeof(*paths); i++) {
    struct mapping mapping = {.start = IN_FIRST * (i + 1),
                              .end = IN_FIRST * (i + 1) + LIBRARY_BYTES,
                              .library = library_store_add(scratch->catalog.libraries, paths[i], 0),
                              .role = roles[i]};
    assert_true(address_space_add(&space, mapping));
  }
  merge.translator = &translator;
  merge.space = &space;
  merge.stack = PYTHON_DEPTH;
  assert_stack(scratch, stack_merger_run(&merge), expected);
  address_space_free(&space);
  translator_free(&translator);
}

static void frames_go_where_the_interpreter_was_entered(void **state) {
  const struct machine_frame frames[] = {
      {IN_LIBC, 100},        {IN_FIRST, 110},  {IN_FIRST, 120},
      {IN_INTERPRETER, 130}, {IN_SECOND, 200}, {IN_FIRST, 210},
      {IN_INTERPRETER, 220}, {IN_SECOND, 300}, {IN_LIBC, 310},
  };
  const uint64_t entries[] = {150, 1, 250, 0};
  struct stack_merge merge = {.entries = {entries, 4}, .frames = frames, .frame_count = 9};
  assert_merged(*state, merge, "[libc][1]cb[2][1]a[2]");
}

static void frames_beyond_the_known_entries_are_left_out(void **state) {
  const struct machine_frame frames[] = {{IN_FIRST, 100}, {IN_INTERPRETER, 130}, {IN_SECOND, 200}};
  const uint64_t entries[] = {150, 2};
  struct stack_merge merge = {.entries = {entries, 2}, .frames = frames, .frame_count = 3};
  assert_merged(*state, merge, "[1]cba");
}

static void an_instruction_in_no_library_is_generated_code(void **state) {
  struct translator translator = start_translator(*state);
  struct record_native_stack record = {
      .stack = 1, .registers = {(const char *)no_registers, sizeof(no_registers)}};
  uint32_t id = 0;
  assert_true(native_stacks_add(&translator, &record));
  assert_true(translator_find_stack(&translator, PYTHON_DEPTH + 1, &id));
  assert_stack(*state, id, "[generated code]a");
  translator_free(&translator);
}

static void nonsense_is_refused(void **state) {
  struct translator translator = start_translator(*state);
  const struct record_bytes registers = {(const char *)no_registers, sizeof(no_registers)};
  const struct native_word rising[] = {{8, 0}, {16, 0}};
  const struct record_native_stack records[] = {
      {.stack = 0, .registers = registers},
      {.stack = PYTHON_DEPTH + 2, .registers = registers},
      {.stack = PYTHON_DEPTH + 1, .registers = registers},
      {.stack = 1},
      {.stack = 1, .registers = {registers.data, registers.size + 1}},
      {.stack = 1, .registers = registers, .lane = NATIVE_LANE_COUNT},
      {.stack = 1, .registers = registers, .kept_count = 1},
      {.stack = 1, .registers = registers, .entries = {no_registers, 1}},
      {.stack = 1, .registers = registers, .words = {(const char *)rising, 1}},
      {.stack = 1, .registers = registers, .words = {(const char *)rising, sizeof(rising)}},
  };
  assert_true(native_stacks_add(&translator,
                                &(struct record_native_stack){.stack = 1, .registers = registers}));
  for (size_t i = 0; i < sizeof(records) / sizeof(*records); i++) {
    assert_false(native_stacks_add(&translator, &records[i]));
  }
  assert_false(native_stacks_add_library(&translator, &(struct record_library){.start = 1}));
  assert_false(native_stacks_add_library(
      &translator, &(struct record_library){.end = 1, .role = NATIVE_ROLE_RUNTIME + 1}));
  translator_free(&translator);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(frames_go_where_the_interpreter_was_entered),
      SCRATCH_TEST(frames_beyond_the_known_entries_are_left_out),
      SCRATCH_TEST(an_instruction_in_no_library_is_generated_code),
      SCRATCH_TEST(nonsense_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
