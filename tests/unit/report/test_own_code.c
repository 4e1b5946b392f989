/* Which files count as the user's own. */
#include "profiler/report/analysis/code_index.h"
#include "tests/unit/report/rendering.h"

#define SITE "/env/lib/python3.12/site-packages/"

static void add_file(struct draft *draft, const char *path, enum file_origin origin) {
  uint64_t file = DRAFT_ADD(draft, RECORD_FILE, .file = {record_text(path), origin});
  DRAFT_ADD(draft, RECORD_FUNCTION, .function = {file, 1, record_text("f")});
}

static void add_rule(struct draft *draft, const char *name, bool is_own) {
  DRAFT_ADD(draft, RECORD_OWNERSHIP, .ownership = {record_text(name), is_own});
}

static struct draft begin(const char *command) {
  struct draft draft = draft_begin("host", 0);
  draft_process(&draft, 0, PROCESS_ORIGIN_ROOT, command);
  add_file(&draft, SITE "tool/core.py", FILE_ORIGIN_PACKAGE);
  add_file(&draft, SITE "tool/db/sql.py", FILE_ORIGIN_PACKAGE);
  add_file(&draft, SITE "toolkit.py", FILE_ORIGIN_PACKAGE);
  add_file(&draft, SITE "flask/cli.py", FILE_ORIGIN_PACKAGE);
  return draft;
}

/* `expected` has the short path of each own function's file, and a space. Ends the draft. */
static void assert_own(struct draft *draft, const char *expected) {
  struct profile profile = {0};
  struct code_index code;
  struct buffer own = {0};
  draft_end(draft, SECOND);
  assert_int_equal(draft_finish(draft, &profile), PROFILE_OK);
  assert_true(code_index_build(&code, &profile));
  for (uint32_t id = 1; id <= profile.functions.count; id++) {
    if (code.functions[id].kind == FRAME_USER) {
      buffer_add(&own, code.files[profile_function(&profile, id)->file].short_path);
      buffer_add_text(&own, " ");
    }
  }
  assert_string_equal(buffer_bytes(&own).data, expected);
  buffer_free(&own);
  code_index_free(&code);
  profile_free(&profile);
}

static void package_that_is_run_as_a_module_is_own(void **state) {
  (void)state;
  struct draft draft = begin("python|-u|-m|tool.core|x");
  assert_own(&draft, "tool/core.py tool/db/sql.py ");
}

static void package_that_a_console_script_imports_is_own(void **state) {
  (void)state;
  struct draft draft = begin("python|/env/bin/kit|x");
  uint64_t file =
      DRAFT_ADD(&draft, RECORD_FILE, .file = {record_text("/env/bin/kit"), FILE_ORIGIN_PACKAGE});
  DRAFT_ADD(&draft, RECORD_SOURCE,
            .source = {file, 1, record_text("import re\nfrom toolkit import main\n")});
  assert_own(&draft, "toolkit.py ");
}

static void package_that_runs_others_code_is_not_own(void **state) {
  (void)state;
  struct draft draft = begin("python|-m|flask|run");
  draft_process(&draft, 1, PROCESS_ORIGIN_SPAWN, "python|-m|tool");
  assert_own(&draft, "");
  draft = begin("python|-m|tool");
  add_file(&draft, DRAFT_FOLDER "/job.py", FILE_ORIGIN_USER);
  assert_own(&draft, "job.py ");
}

static void local_package_is_own_even_if_it_is_known_as_plumbing(void **state) {
  (void)state;
  struct draft draft = begin("python|-m|pytest");
  add_file(&draft, SITE "click/core.py", FILE_ORIGIN_LOCAL_PACKAGE);
  assert_own(&draft, "click/core.py ");
}

static void closest_rule_counts_and_then_the_last(void **state) {
  (void)state;
  struct draft draft = begin("python|app.py");
  add_file(&draft, DRAFT_FOLDER "/src/vendor/six.py", FILE_ORIGIN_USER);
  add_file(&draft, DRAFT_FOLDER "/src/vendors.py", FILE_ORIGIN_USER);
  add_file(&draft, "/home/me/fork/pkg/a.py", FILE_ORIGIN_USER);
  add_rule(&draft, "tool.db", false);
  add_rule(&draft, "tool", true);
  add_rule(&draft, "db", true);
  add_rule(&draft, "flask/", false);
  add_rule(&draft, "flask", true);
  add_rule(&draft, "./src/vendor/", false);
  add_rule(&draft, "/home/me/fork", false);
  add_rule(&draft, "project", false);
  assert_own(&draft, "tool/core.py flask/cli.py src/vendors.py ");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(package_that_is_run_as_a_module_is_own),
      cmocka_unit_test(package_that_a_console_script_imports_is_own),
      cmocka_unit_test(package_that_runs_others_code_is_not_own),
      cmocka_unit_test(local_package_is_own_even_if_it_is_known_as_plumbing),
      cmocka_unit_test(closest_rule_counts_and_then_the_last),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
