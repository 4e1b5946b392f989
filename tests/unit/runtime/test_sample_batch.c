#include "profiler/format/record_decoder.h"
#include "runtime/stream/sample_batch.h"
#include "tests/unit/format/testing.h"

static struct sample_batch batch;
static struct outbox outbox;

static int clear(void **state) {
  (void)state;
  batch.count = 0;
  outbox_remove(&outbox, outbox.size);
  return 0;
}

static uint64_t take_cpu_us(void) {
  static struct decoded_record decoded;
  uint64_t cpu_us = 0;
  for (size_t done = 0; done < outbox.size; done += decoded.size_bytes) {
    assert_int_equal(record_decode(outbox.bytes + done, outbox.size - done, &decoded), RECORD_OK);
    for (size_t i = 0; i < decoded.record.samples.values.count; i += RECORD_PIPE_SAMPLE_WIDTH) {
      cpu_us += decoded.numbers[i + RECORD_CONTEXT_WIDTH];
    }
  }
  outbox_remove(&outbox, outbox.size);
  return cpu_us;
}

static void a_congested_pipe_sums_samples_by_thread_and_stack(void **state) {
  (void)state;
  outbox.is_congested = true;
  for (uint32_t i = 0; i < 100000; i++) {
    struct sample entry = {.thread = i % 2, .context.stack = i % 5, .cpu_us = 3, .wall_us = 4};
    assert_true(sample_batch_add(&batch, &outbox, entry));
  }
  assert_int_equal(batch.count, 10);
  assert_true(sample_batch_flush(&batch, &outbox));
  assert_int_equal(take_cpu_us(), 300000);
}

static void every_sample_that_was_taken_arrives_after_an_overflow(void **state) {
  (void)state;
  uint32_t taken = 0;
  while (sample_batch_add(&batch, &outbox, (struct sample){.context.stack = taken, .cpu_us = 1})) {
    taken++;
  }
  assert_true(taken > SAMPLE_BATCH_CAPACITY);
  assert_false(sample_batch_flush(&batch, &outbox));
  uint64_t cpu_us = take_cpu_us();
  assert_true(sample_batch_flush(&batch, &outbox));
  assert_int_equal(cpu_us + take_cpu_us(), taken);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(a_congested_pipe_sums_samples_by_thread_and_stack, clear),
      cmocka_unit_test_setup(every_sample_that_was_taken_arrives_after_an_overflow, clear),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
