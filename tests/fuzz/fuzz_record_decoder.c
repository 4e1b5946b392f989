/* Whatever decodes stays within its input, needs all of its bytes, and survives a round trip. */
#include "profiler/format/record_decoder.h"
#include "profiler/format/record_encoder.h"
#include "tests/fuzz/fuzzer.h"

static void check_round_trip(const struct record *record) {
  static char first[RECORD_MAX_SIZE_BYTES];
  static char second[RECORD_MAX_SIZE_BYTES];
  size_t size = record_encode(record, first, sizeof(first));
  if (size > sizeof(first)) {
    return; /* The fields that it lacked have taken it over the limit. */
  }
  struct decoded_record again;
  require(record_decode(first, size, &again) == RECORD_OK && again.size_bytes == size);
  require(record_encode(&again.record, second, sizeof(second)) == size);
  require(memcmp(first, second, size) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *bytes = (const char *)data;
  struct decoded_record decoded;
  while (record_decode(bytes, size, &decoded) == RECORD_OK) {
    size_t record_size = decoded.size_bytes;
    require(record_size > 0 && record_size <= size);
    if (decoded.record.type != RECORD_UNKNOWN) {
      check_round_trip(&decoded.record);
    }
    require(record_decode(bytes, record_size - 1, &decoded) == RECORD_INCOMPLETE);
    bytes += record_size;
    size -= record_size;
  }
  return 0;
}
