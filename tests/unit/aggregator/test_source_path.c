#include <stdlib.h>

#include "profiler/aggregator/source/source_path.h"
#include "tests/unit/aggregator/scratch.h"

static void origin_follows_from_the_path(void **state) {
  (void)state;
  static const struct {
    const char *path;
    enum file_origin origin;
  } cases[] = {
      {"/home/ada/app.py", FILE_ORIGIN_USER},
      {"/home/ada/my-site-packages/app.py", FILE_ORIGIN_USER},
      {"/home/ada/lib/python3.x/app.py", FILE_ORIGIN_USER},
      {"/home/ada/lib/python3.12-notes/app.py", FILE_ORIGIN_USER},
      {"<string>", FILE_ORIGIN_USER},
      {"<stdin>", FILE_ORIGIN_USER},
      {"<python-input-3>", FILE_ORIGIN_USER},
      {"/env/lib/python3.12/site-packages/joblib/parallel.py", FILE_ORIGIN_PACKAGE},
      {"/usr/lib/python3/dist-packages/six.py", FILE_ORIGIN_PACKAGE},
      {"<attrs generated init>", FILE_ORIGIN_PACKAGE},
      {"/usr/lib/python3.11/json/decoder.py", FILE_ORIGIN_STDLIB},
      {"/usr/lib64/python3.14t/os.py", FILE_ORIGIN_STDLIB},
      {"<frozen importlib._bootstrap>", FILE_ORIGIN_STDLIB},
  };
  for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
    if (source_path_origin(cases[i].path) != cases[i].origin) {
      fail_msg("%s", cases[i].path);
    }
  }
}

static void console_script_is_a_package_only_beside_an_interpreter(void **state) {
  struct scratch *scratch = *state;
  scratch_write(scratch, "env/bin/python", "");
  assert_int_equal(source_path_origin(scratch_path(scratch, "env/bin/pytest")),
                   FILE_ORIGIN_PACKAGE);
  assert_int_equal(source_path_origin(scratch_path(scratch, "env/bin/mine.py")), FILE_ORIGIN_USER);
  assert_int_equal(source_path_origin(scratch_path(scratch, "app/bin/serve")), FILE_ORIGIN_USER);
}

static void assert_resolves(const char *name, const char *folder, const char *expected) {
  char *path = source_path_resolve(name, folder);
  assert_string_equal(path, expected);
  free(path);
}

static void spellings_of_one_path_agree(void **state) {
  (void)state;
  assert_resolves("/a/./b//c/../d.py", "/", "/a/b/d.py");
  assert_resolves("/../..a/.b", "/", "/..a/.b");
  assert_resolves("/a/..", "/", "/");
}

static void relative_name_is_resolved_if_it_names_a_file(void **state) {
  struct scratch *scratch = *state;
  assert_resolves("./a.py", scratch->folder, scratch_write(scratch, "a.py", "a"));
  assert_resolves("made up", scratch->folder, "made up");
  scratch_write(scratch, "<string>", "a");
  assert_resolves("<string>", scratch->folder, "<string>");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(origin_follows_from_the_path),
      SCRATCH_TEST(console_script_is_a_package_only_beside_an_interpreter),
      cmocka_unit_test(spellings_of_one_path_agree),
      SCRATCH_TEST(relative_name_is_resolved_if_it_names_a_file),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
