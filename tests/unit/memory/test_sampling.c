#include "profiler/format/record_decoder.h"
#include "runtime/memory/block_table.h"
#include "runtime/memory/byte_stream.h"
#include "runtime/memory/site_account.h"
#include "tests/unit/format/testing.h"

#define MB UINT64_C(1000000)

static const struct byte_stream_clocks start = {0};

static void assert_within_percent(uint64_t value, uint64_t truth, uint64_t percent) {
  assert_in_range(value, truth - truth * percent / 100, truth + truth * percent / 100);
}

/* A turn is as long as a window, which would lock a fixed stride onto one of them. */
static void blocks_that_take_turns_weigh_what_they_are(void **state) {
  (void)state;
  const size_t sizes[] = {1024, 7168, BYTE_STREAM_LEAST_WINDOW_BYTES - 8192};
  const uint64_t turns = 400000;
  uint64_t weights[3] = {0};
  struct byte_stream stream;
  byte_stream_begin(&stream, 1, start);
  for (size_t i = 0; i < 3 * turns; i++) {
    weights[i % 3] += byte_stream_weigh(&stream, sizes[i % 3]);
  }
  for (size_t i = 0; i < 3; i++) {
    assert_within_percent(weights[i], sizes[i] * turns, 3);
  }
}

static void threads_that_allocate_little_are_not_biased(void **state) {
  (void)state;
  const uint64_t thread_count = 1000000;
  uint64_t weight = 0;
  for (uint64_t thread = 0; thread < thread_count; thread++) {
    struct byte_stream stream;
    byte_stream_begin(&stream, thread * 1000, start);
    weight += byte_stream_weigh(&stream, 500);
  }
  assert_within_percent(weight, thread_count * 500, 3);
}

static void windows_follow_the_cost_and_large_blocks_stay_exact(void **state) {
  (void)state;
  struct byte_stream stream;
  byte_stream_begin(&stream, 1, start);
  for (uint64_t time_us = 1; time_us <= 10; time_us++) {
    (void)byte_stream_charge(&stream, 1000);
    byte_stream_review(&stream, (struct byte_stream_clocks){time_us, time_us});
  }
  assert_int_equal(stream.next_window_bytes, BYTE_STREAM_MOST_WINDOW_BYTES);
  assert_int_equal(byte_stream_weigh(&stream, 1100000), 1100000);
  for (unsigned count = 1; !byte_stream_charge(&stream, 1000); count++) {
    assert_in_range(count * stream.next_window_bytes, 0, BYTE_STREAM_MOST_BYTES_PER_REVIEW - 1);
  }
  byte_stream_review(&stream, (struct byte_stream_clocks){1000000, 1000000});
  assert_int_equal(stream.next_window_bytes, BYTE_STREAM_LEAST_WINDOW_BYTES);
}

static size_t window_after_costly_sample(struct byte_stream_clocks now) {
  struct byte_stream stream;
  byte_stream_begin(&stream, 1, start);
  (void)byte_stream_charge(&stream, 100000);
  byte_stream_review(&stream, now);
  return stream.next_window_bytes;
}

static void time_off_the_core_pays_for_no_samples_unless_the_clock_is_too_coarse(void **state) {
  (void)state;
  assert_int_equal(window_after_costly_sample((struct byte_stream_clocks){1000000, 200}),
                   2 * BYTE_STREAM_LEAST_WINDOW_BYTES);
  assert_int_equal(window_after_costly_sample((struct byte_stream_clocks){1000000, 0}),
                   BYTE_STREAM_LEAST_WINDOW_BYTES);
}

/* Every four share a mark. */
static uintptr_t address_of(uint32_t number) {
  return 4096 + (uintptr_t)number / 4 * 48 +
         (uintptr_t)number % 4 * BLOCK_MARK_COUNT * BLOCK_MARK_BYTES;
}

static void blocks_are_found_until_removed_whatever_marks_they_share(void **state) {
  (void)state;
  static struct block_table table;
  const uint32_t count = 20000;
  for (uint32_t i = 0; i < count; i++) {
    assert_true(block_table_add(&table, (struct block){address_of(i), i, 1}));
  }
  for (uint32_t step = 0; step < count; step++) {
    uint32_t i = step * 7919 % count;
    assert_int_equal(block_table_remove(&table, address_of(i)).bytes, i);
    assert_int_equal(block_table_remove(&table, address_of(i)).address, 0);
  }
  for (uint32_t i = 0; i < count; i++) {
    assert_false(block_marks_have(&table.marks, address_of(i)));
  }
}

static void a_round_tells_the_high_that_has_passed(void **state) {
  (void)state;
  static struct site_account account;
  static struct outbox outbox;
  static struct decoded_record decoded;
  site_account_hold(&account, 3, 10 * MB, 10 * MB);
  site_account_hold(&account, 4, 50 * MB, 50 * MB);
  site_account_release(&account, 4, 50 * MB);
  site_account_hold(&account, 5, 30 * MB, 30 * MB);
  assert_true(site_account_send(&account, &outbox));

  const uint64_t rows[][RECORD_HEAP_WIDTH] = {
      {5, 30 * MB, 0, 30 * MB}, {4, 50 * MB, 50 * MB, 0}, {3, 10 * MB, 10 * MB, 10 * MB}};
  assert_int_equal(record_decode(outbox.bytes, outbox.size, &decoded), RECORD_OK);
  assert_int_equal(decoded.record.heap.values.count, 3 * RECORD_HEAP_WIDTH);
  assert_memory_equal(decoded.record.heap.values.values, rows, sizeof(rows));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(blocks_that_take_turns_weigh_what_they_are),
      cmocka_unit_test(threads_that_allocate_little_are_not_biased),
      cmocka_unit_test(windows_follow_the_cost_and_large_blocks_stay_exact),
      cmocka_unit_test(time_off_the_core_pays_for_no_samples_unless_the_clock_is_too_coarse),
      cmocka_unit_test(blocks_are_found_until_removed_whatever_marks_they_share),
      cmocka_unit_test(a_round_tells_the_high_that_has_passed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
