#include <stdio.h>

#include "profiler/model/reading/profile_reader.h"
#include "tests/unit/aggregator/scratch.h"

enum {
  BATCH_COUNT = 4,
  FILES_IN_BATCH = 50,
  MAX_FILE_BYTES = 8192,
  NAME_SIZE = 64,
};

struct written {
  char bytes[MAX_FILE_BYTES];
  size_t size;
  size_t batch_ends[BATCH_COUNT];
};

static ptrdiff_t read_bytes(void *context, char *buffer, size_t capacity) {
  struct record_bytes *rest = context;
  size_t size = rest->size < capacity ? rest->size : capacity;
  memcpy(buffer, rest->data, size);
  *rest = (struct record_bytes){rest->data + size, rest->size - size};
  return (ptrdiff_t)size;
}

static struct profile_outcome read_start(const struct written *written, size_t size,
                                         size_t *file_count) {
  struct profile profile = {0};
  struct record_bytes rest = {written->bytes, size};
  struct profile_outcome outcome =
      profile_read(&profile, (struct profile_input){read_bytes, &rest});
  *file_count = profile.files.count;
  profile_free(&profile);
  return outcome;
}

static void write_compressed(struct scratch *scratch, struct written *written) {
  struct profile_writer *writer = &scratch->writer;
  struct record header = {.type = RECORD_HEADER,
                          .header = {.magic = record_text(RECORD_MAGIC),
                                     .version = RECORD_FORMAT_VERSION,
                                     .rate_hz = 1}};
  profile_writer_add(writer, &header);
  profile_writer_flush(writer);
  writer->plain_size_bytes = 0;
  for (size_t batch = 0; batch < BATCH_COUNT; batch++) {
    for (size_t i = 0; i < FILES_IN_BATCH; i++) {
      char name[NAME_SIZE];
      (void)snprintf(name, sizeof(name), "/a/folder/with/a/long/name/%zu_%zu.py", batch, i);
      (void)profile_writer_define(
          writer, &(struct record){.type = RECORD_FILE, .file = {record_text(name)}});
    }
    profile_writer_flush(writer);
    written->batch_ends[batch] = writer->file_size_bytes;
  }
  profile_writer_end_run(writer);
  written->size = writer->file_size_bytes;
  assert_int_equal(scratch_count(scratch, RECORD_COMPRESSED), BATCH_COUNT);
  assert_true(written->size < sizeof(written->bytes) / 2);
  memcpy(written->bytes, scratch->profile, written->size);
}

static void compressed_profile_can_be_cut_at_any_byte(void **state) {
  struct written written;
  write_compressed(*state, &written);
  size_t first_count = 0;
  size_t count = 0;
  assert_int_equal(read_start(&written, written.batch_ends[0], &first_count).error, PROFILE_OK);
  for (size_t size = written.batch_ends[0], batch = 0; size <= written.size; size++) {
    batch += batch + 1 < BATCH_COUNT && size == written.batch_ends[batch + 1];
    struct profile_outcome outcome = read_start(&written, size, &count);
    assert_int_equal(outcome.error, PROFILE_OK);
    assert_int_equal(outcome.is_complete, size == written.size);
    assert_true(count >= first_count + batch * FILES_IN_BATCH);
  }
  assert_int_equal(count - first_count, (BATCH_COUNT - 1) * FILES_IN_BATCH);
}

static void damage_to_compressed_bytes_never_passes_for_a_whole_profile(void **state) {
  struct written written;
  write_compressed(*state, &written);
  for (size_t at = written.batch_ends[0]; at < written.batch_ends[1]; at++) {
    size_t count = 0;
    size_t checkpoint_size = sizeof(struct record_checkpoint);
    written.bytes[at] ^= 1;
    struct profile_outcome outcome = read_start(&written, written.size, &count);
    written.bytes[at] ^= 1;
    /* No checksum covers a checkpoint's own times. */
    assert_true(outcome.error != PROFILE_OK || at + checkpoint_size > written.batch_ends[1]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(compressed_profile_can_be_cut_at_any_byte),
      SCRATCH_TEST(damage_to_compressed_bytes_never_passes_for_a_whole_profile),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
