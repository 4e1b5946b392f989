#include <stdio.h>

#include "tests/unit/aggregator/scratch.h"

#define SITE "env/site-packages/"
#define FOLDER_URL "{\"dir_info\": {}, \"url\": \"file:///home/me/lib\"}"
#define ARCHIVE_URL(path) "{\"archive_info\": {}, \"url\": \"file://" path "\"}"

static void write_metadata(struct scratch *scratch, const char *name, const char *file,
                           const char *text) {
  char path[SCRATCH_PATH_SIZE];
  snprintf(path, sizeof(path), SITE "%s-1.dist-info/%s", name, file);
  scratch_write(scratch, path, text);
}

static void install(struct scratch *scratch, const char *name, const char *url,
                    const char *installer) {
  char rows[SCRATCH_PATH_SIZE];
  snprintf(rows, sizeof(rows), "../../bin/tool,,\r\n%s/a.py,sha256=x,1\r\n", name);
  write_metadata(scratch, name, "RECORD", rows);
  write_metadata(scratch, name, "INSTALLER", installer);
  write_metadata(scratch, name, "direct_url.json", url);
}

static bool is_local(struct scratch *scratch, const char *package) {
  char path[SCRATCH_PATH_SIZE];
  snprintf(path, sizeof(path), SITE "%s/a.py", package);
  return local_packages_include(&scratch->catalog.sources.local_packages,
                                scratch_write(scratch, path, "1\n"));
}

static void only_what_the_user_installed_from_a_local_path_is_local(void **state) {
  struct scratch *scratch = *state;
  install(scratch, "folder", FOLDER_URL, "pip\n");
  install(scratch, "sdist", ARCHIVE_URL("/p/.tox/.tmp/package/1/sdist-1.tar.gz"), "uv");
  install(scratch, "conda", FOLDER_URL, "conda");
  install(scratch, "hook", "{\"dir_info\": {\"editable\": true}, \"url\": \"file:///p\"}", "pip\n");
  install(scratch, "remote", "{\"vcs_info\": {}, \"url\": \"https://example.com/a.git\"}", "pip\n");
  install(scratch, "first", ARCHIVE_URL("/wheels/first-1.whl"), "pip\n");
  install(scratch, "second", ARCHIVE_URL("/wheels/second-1.whl"), "pip\n");
  install(scratch, "profpython", FOLDER_URL, "pip\n");
  assert_true(is_local(scratch, "folder"));
  assert_true(is_local(scratch, "sdist"));
  const char *const others[] = {"conda",  "hook",       "remote",  "first",
                                "second", "profpython", "unlisted"};
  for (size_t i = 0; i < sizeof(others) / sizeof(*others); i++) {
    assert_false(is_local(scratch, others[i]));
  }
}

static void project_in_the_working_folder_is_local_however_it_was_installed(void **state) {
  struct scratch *scratch = *state;
  scratch->catalog.sources.local_packages.project_folder = scratch->folder;
  scratch_write(scratch, "src/nested/a.py", "1\n");
  scratch_write(scratch, "flat/a.py", "1\n");
  scratch_write(scratch, "redis/redis.conf", "1\n");
  assert_true(is_local(scratch, "nested"));
  assert_true(is_local(scratch, "flat"));
  assert_false(is_local(scratch, "redis"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(only_what_the_user_installed_from_a_local_path_is_local),
      SCRATCH_TEST(project_in_the_working_folder_is_local_however_it_was_installed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
