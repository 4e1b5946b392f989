/* The target is this process itself. The end-to-end tests have real interpreters. */
#include <dlfcn.h>
#include <unistd.h>

#include "runtime/attach/search/image_scan.h"
#include "runtime/attach/search/interpreter_search.h"
#include "runtime/attach/search/target_memory.h"
#include "runtime/python/python_api.h"
#include "tests/unit/format/testing.h"

enum {
  DATA_BYTES = 200000
};

__attribute__((visibility("default"))) struct python_api python;

static struct loaded_image image_of(const void *address) {
  static uintptr_t starts[TARGET_MAX_IMAGES];
  struct loaded_image image;
  Dl_info info;
  assert_int_not_equal(dladdr(address, &info), 0);
  assert_int_equal(target_memory_open((uint32_t)getpid()), TARGET_FOUND);
  size_t listed_count = 0;
  for (size_t i = target_memory_list_images(starts); i > 0; i--) {
    listed_count += starts[i - 1] == (uintptr_t)info.dli_fbase;
  }
  assert_int_equal(listed_count, 1);
  assert_true(loaded_image_open(&image, (uintptr_t)info.dli_fbase));
  return image;
}

static void symbols_are_where_the_loader_has_put_them(void **state) {
  (void)state;
  const void *function = dlsym(RTLD_DEFAULT, "getppid");
  struct loaded_image library = image_of(function);
  struct loaded_image program = image_of(&python);
  assert_true(library.has_gnu_index && !program.has_gnu_index);
  assert_int_equal(loaded_image_symbol(&library, "getppid"), (uintptr_t)function);
  assert_true(code_range_has(library.code, (uintptr_t)function));
  assert_int_equal(loaded_image_symbol(&library, "getppi"), 0);
  assert_int_equal(loaded_image_symbol(&program, "python"), (uintptr_t)&python);
  assert_int_equal(loaded_image_symbol(&program, "getpid"), 0); /* It only uses that. */
}

static bool is_mark(const char *window, uintptr_t address, void *mark) {
  (void)address;
  return strcmp(window, mark) == 0;
}

static void a_scan_finds_what_lies_across_its_blocks_or_at_the_end(void **state) {
  (void)state;
  static char data[DATA_BYTES];
  struct loaded_image image = {.data = {{(uintptr_t)data, sizeof(data)}}, .data_count = 1};
  char across[] = "across";
  char last[] = "z";
  char absent[] = "absent";
  memcpy(data + UINT16_MAX, across, sizeof(across));
  data[sizeof(data) - 1] = last[0];
  assert_int_equal(target_memory_open((uint32_t)getpid()), TARGET_FOUND);
  assert_int_equal(image_scan(&image, 1, is_mark, across), (uintptr_t)data + UINT16_MAX);
  assert_int_equal(image_scan(&image, 1, is_mark, last), (uintptr_t)&data[sizeof(data) - 1]);
  assert_int_equal(image_scan(&image, 1, is_mark, absent), 0);
}

static void a_senseless_pid_names_no_process_and_this_one_runs_no_python(void **state) {
  (void)state;
  struct found_interpreter found;
  assert_int_equal(interpreter_search(0, &found), TARGET_NO_PROCESS);
  assert_int_equal(interpreter_search(INT32_MAX, &found), TARGET_NO_PROCESS);
  assert_int_equal(interpreter_search(UINT32_MAX, &found), TARGET_NO_PROCESS);
  assert_int_equal(interpreter_search((uint32_t)getpid(), &found), TARGET_NOT_PYTHON);
  assert_int_equal(found.instead, INSTEAD_NOTHING);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(symbols_are_where_the_loader_has_put_them),
      cmocka_unit_test(a_scan_finds_what_lies_across_its_blocks_or_at_the_end),
      cmocka_unit_test(a_senseless_pid_names_no_process_and_this_one_runs_no_python),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
