#include "tests/unit/aggregator/scratch.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profiler/files/files.h"
#include "profiler/system/clock.h"

#define PROFILE_NAME "run.profpy"

enum {
  MAX_OPEN_FOLDERS = 16
};

int scratch_open(void **state) {
  struct scratch *scratch = calloc(1, sizeof(*scratch));
  assert_non_null(scratch);
  char pattern[] = "/tmp/profpython-test-XXXXXX";
  assert_non_null(mkdtemp(pattern));
  scratch->folder = strdup(pattern);
  assert_non_null(scratch->folder);
  int file = open(scratch_path(scratch, PROFILE_NAME), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRWXU);
  assert_true(file >= 0);
  profile_writer_init(&scratch->writer, file, record_text(""),
                      clock_monotonic_us() - SCRATCH_RUN_AGE_US);
  scratch->writer.plain_size_bytes = UINT64_MAX; /* So that read_records can decode it. */
  catalog_init(&scratch->catalog, &scratch->writer);
  *state = scratch;
  return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status;
  (void)kind;
  (void)walk;
  return remove(path);
}

int scratch_close(void **state) {
  struct scratch *scratch = *state;
  catalog_free(&scratch->catalog);
  profile_writer_stop(&scratch->writer, 0);
  close(scratch->writer.file);
  int result = nftw(scratch->folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
  free(scratch->folder);
  free(scratch->profile);
  free(scratch);
  return result;
}

const char *scratch_path(struct scratch *scratch, const char *name) {
  assert_true(snprintf(scratch->path, SCRATCH_PATH_SIZE, "%s/%s", scratch->folder, name) <
              SCRATCH_PATH_SIZE);
  return scratch->path;
}

const char *scratch_write(struct scratch *scratch, const char *name, const char *text) {
  const char *path = scratch_path(scratch, name);
  for (char *at = strchr(scratch->path + 1, '/'); at != NULL; at = strchr(at + 1, '/')) {
    *at = '\0';
    (void)mkdir(path, S_IRWXU);
    *at = '/';
  }
  int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRWXU);
  assert_true(file >= 0);
  assert_int_equal(files_write_whole(file, text, strlen(text)), 0);
  close(file);
  return path;
}

/* Decodes records until `limit` of the type have come. Returns how many did. */
static size_t read_records(struct scratch *scratch, enum record_type type, size_t limit) {
  char path[SCRATCH_PATH_SIZE];
  (void)snprintf(path, sizeof(path), "%s/" PROFILE_NAME, scratch->folder);
  profile_writer_flush(&scratch->writer);
  free(scratch->profile);
  struct file_start start = {.wanted_size = INT32_MAX, .max_file_size = INT32_MAX};
  scratch->profile = files_read_start(path, &start);
  scratch->profile_size = start.size;
  assert_non_null(scratch->profile);
  size_t count = 0;
  for (size_t at = 0; at < scratch->profile_size && count < limit;
       at += scratch->decoded.size_bytes) {
    assert_int_equal(
        record_decode(scratch->profile + at, scratch->profile_size - at, &scratch->decoded),
        RECORD_OK);
    count += scratch->decoded.record.type == type ? 1 : 0;
  }
  return count;
}

size_t scratch_count(struct scratch *scratch, enum record_type type) {
  return read_records(scratch, type, SIZE_MAX);
}

const struct record *scratch_record(struct scratch *scratch, enum record_type type, size_t number) {
  assert_int_equal(read_records(scratch, type, number), number);
  return &scratch->decoded.record;
}

void assert_bytes_equal(struct record_bytes bytes, const char *text) {
  assert_int_equal(bytes.size, strlen(text));
  assert_memory_equal(bytes.data, text, bytes.size);
}
