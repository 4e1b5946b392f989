#include "profiler/format/record_decoder.h"
#include "runtime/stream/ledger.h"
#include "tests/unit/format/testing.h"

static struct ledger ledger;
static struct outbox outbox;

static int clear(void **state) {
  (void)state;
  ledger.count = 0;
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
    struct ledger_entry entry = {
        .thread = i % 2, .context.stack = i % 5, .cpu_us = 3, .wall_us = 4};
    assert_true(ledger_add(&ledger, &outbox, entry));
  }
  assert_int_equal(ledger.count, 10);
  assert_true(ledger_flush(&ledger, &outbox));
  assert_int_equal(take_cpu_us(), 300000);
}

static void every_sample_that_was_taken_arrives_after_an_overflow(void **state) {
  (void)state;
  uint32_t taken = 0;
  while (ledger_add(&ledger, &outbox, (struct ledger_entry){.context.stack = taken, .cpu_us = 1})) {
    taken++;
  }
  assert_true(taken > LEDGER_CAPACITY);
  assert_false(ledger_flush(&ledger, &outbox));
  uint64_t cpu_us = take_cpu_us();
  assert_true(ledger_flush(&ledger, &outbox));
  assert_int_equal(cpu_us + take_cpu_us(), taken);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(a_congested_pipe_sums_samples_by_thread_and_stack, clear),
      cmocka_unit_test_setup(every_sample_that_was_taken_arrives_after_an_overflow, clear),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
