#include <pthread.h>

#include "profiler/system/spool.h"
#include "tests/unit/format/testing.h"

enum {
  PERIOD_BYTES = 251, /* A prime, so that bytes from another place in the stream differ. */
  REFILL_COUNT = 200 * 1000,
};

static struct spool spool;
static char stream[SPOOL_CAPACITY_BYTES + PERIOD_BYTES];
static char buffer[SPOOL_CAPACITY_BYTES];
static atomic_bool has_writer_ended;

static const char *stream_at(uint64_t offset) {
  return stream + offset % PERIOD_BYTES;
}

static int set_up(void **state) {
  (void)state;
  for (size_t i = 0; i < sizeof(stream); i++) {
    stream[i] = (char)(i % PERIOD_BYTES);
  }
  spool.offset = 0;
  spool.size = 0;
  return 0;
}

static void only_what_follows_the_known_bytes_is_read(void **state) {
  (void)state;
  assert_true(spool_write(&spool, 100, stream_at(100), 10));
  assert_true(spool_write(&spool, 100, stream_at(100), 30));
  assert_int_equal(spool_read(&spool, 105, buffer), 25);
  assert_memory_equal(buffer, stream_at(105), 25);
  assert_int_equal(spool_read(&spool, 99, buffer), 0);
  assert_int_equal(spool_read(&spool, 130, buffer), 0);
}

static void too_much_leaves_the_spool_as_it_was(void **state) {
  (void)state;
  assert_true(spool_write(&spool, 0, stream, 10));
  assert_false(spool_write(&spool, 0, stream, SPOOL_CAPACITY_BYTES + 1));
  assert_int_equal(spool_read(&spool, 0, buffer), 10);
}

static void *refill(void *context) {
  for (uint64_t i = 0; i < REFILL_COUNT; i++) {
    uint64_t offset = i * SPOOL_CAPACITY_BYTES;
    (void)spool_write(&spool, offset, stream_at(offset), SPOOL_CAPACITY_BYTES / 2);
    (void)spool_write(&spool, offset, stream_at(offset), SPOOL_CAPACITY_BYTES);
  }
  has_writer_ended = true;
  return context;
}

static void bytes_that_are_overwritten_meanwhile_are_not_read(void **state) {
  (void)state;
  pthread_t writer;
  assert_int_equal(pthread_create(&writer, NULL, refill, NULL), 0);
  unsigned wrong_count = 0;
  while (!has_writer_ended) {
    uint64_t offset = spool.offset;
    size_t size = spool_read(&spool, offset, buffer);
    wrong_count += memcmp(buffer, stream_at(offset), size) != 0;
  }
  assert_int_equal(pthread_join(writer, NULL), 0);
  assert_int_equal(wrong_count, 0);
  assert_int_equal(spool_read(&spool, spool.offset, buffer), SPOOL_CAPACITY_BYTES);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(only_what_follows_the_known_bytes_is_read, set_up),
      cmocka_unit_test_setup(too_much_leaves_the_spool_as_it_was, set_up),
      cmocka_unit_test_setup(bytes_that_are_overwritten_meanwhile_are_not_read, set_up),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
