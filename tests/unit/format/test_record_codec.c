#include <msgpack.h>

#include "profiler/format/checksum.h"
#include "profiler/format/record_decoder.h"
#include "profiler/format/record_encoder.h"
#include "profiler/format/record_schema.h"
#include "tests/unit/format/testing.h"

#define BYTES(literal) literal, sizeof(literal) - 1

enum {
  ROUND_COUNT = 200,
  POOL_SIZE = 70000, /* More than a bin16 holds. */
};

static char byte_pool[POOL_SIZE];
static uint64_t number_pool[RECORD_MAX_NUMBERS];
static char encoded[RECORD_MAX_SIZE_BYTES + 64];
static struct decoded_record decoded;

/* Of every width, and often at the edge between two. */
static uint64_t random_number(uint64_t *seed) {
  uint64_t largest = UINT64_MAX >> random_next(seed) % 64;
  uint64_t choices[] = {largest, largest + 1, largest & random_next(seed)};
  return choices[random_next(seed) % COUNT_OF(choices)];
}

static const void *field_of(const struct record *record, struct record_field field) {
  return (const char *)record + field.offset;
}

static struct record random_record(enum record_type type, uint64_t *seed) {
  static const size_t sizes[] = {0, 1, 15, 16, 255, 256, 65535, 65536};
  struct record record = {.type = type};
  for (const struct record_field *field = record_schema_find(type)->fields;
       field->kind != RECORD_FIELD_NONE; field++) {
    void *value = (char *)&record + field->offset;
    size_t size = sizes[random_next(seed) % COUNT_OF(sizes)];
    if (field->kind == RECORD_FIELD_NUMBER) {
      *(uint64_t *)value = random_number(seed);
    } else if (field->kind == RECORD_FIELD_BYTES) {
      *(struct record_bytes *)value =
          (struct record_bytes){byte_pool + random_next(seed) % (POOL_SIZE - size), size};
    } else {
      *(struct record_numbers *)value = (struct record_numbers){
          number_pool, size < RECORD_MAX_NUMBERS ? size : RECORD_MAX_NUMBERS};
    }
  }
  return record;
}

static void for_random_records(unsigned round_count,
                               void (*check)(const struct record *record, size_t size)) {
  uint64_t seed = 1;
  for (size_t i = 0; i < POOL_SIZE; i++) {
    byte_pool[i] = (char)random_next(&seed);
    number_pool[i % RECORD_MAX_NUMBERS] = random_number(&seed);
  }
  for (unsigned round = 0; round < round_count; round++) {
    for (unsigned type = 0; type < RECORD_UNKNOWN; type++) {
      if (record_schema_find(type) != NULL) {
        struct record record = random_record(type, &seed);
        check(&record, record_encode(&record, encoded, sizeof(encoded)));
      }
    }
  }
}

static void assert_number(uint64_t expected, const msgpack_object *object) {
  assert_int_equal(object->type, MSGPACK_OBJECT_POSITIVE_INTEGER);
  assert_int_equal(object->via.u64, expected);
}

static void assert_field(const struct record *record, struct record_field field,
                         const msgpack_object *object) {
  if (field.kind == RECORD_FIELD_NUMBER) {
    assert_number(*(const uint64_t *)field_of(record, field), object);
  } else if (field.kind == RECORD_FIELD_BYTES) {
    const struct record_bytes *bytes = field_of(record, field);
    assert_int_equal(object->type, MSGPACK_OBJECT_BIN);
    assert_int_equal(object->via.bin.size, bytes->size);
    assert_true(bytes->size == 0 || memcmp(object->via.bin.ptr, bytes->data, bytes->size) == 0);
  } else {
    const struct record_numbers *numbers = field_of(record, field);
    assert_int_equal(object->type, MSGPACK_OBJECT_ARRAY);
    assert_int_equal(object->via.array.size, numbers->count);
    for (size_t i = 0; i < numbers->count; i++) {
      assert_number(numbers->values[i], &object->via.array.ptr[i]);
    }
  }
}

static void check_against_msgpack(const struct record *record, size_t size) {
  const struct record_schema *schema = record_schema_find(record->type);
  msgpack_unpacked unpacked;
  msgpack_unpacked_init(&unpacked);
  size_t offset = 0;
  assert_int_equal(msgpack_unpack_next(&unpacked, encoded, size, &offset), MSGPACK_UNPACK_SUCCESS);
  assert_int_equal(offset, size);
  assert_int_equal(unpacked.data.type, MSGPACK_OBJECT_ARRAY);
  msgpack_object_array array = unpacked.data.via.array;
  assert_int_equal(array.size, 1 + record_schema_field_count(schema));
  assert_number(record->type, &array.ptr[0]);
  for (size_t i = 1; i < array.size; i++) {
    assert_field(record, schema->fields[i - 1], &array.ptr[i]);
  }
  msgpack_unpacked_destroy(&unpacked);
}

static void check_round_trip(const struct record *record, size_t size) {
  check_against_msgpack(record, size);
  assert_int_equal(record_decode(encoded, sizeof(encoded), &decoded), RECORD_OK);
  assert_int_equal(decoded.size_bytes, size);
  check_against_msgpack(&decoded.record, size);
}

static void encoder_decoder_and_msgpack_agree(void **state) {
  (void)state;
  for_random_records(ROUND_COUNT, check_round_trip);
}

static void check_prefixes(const struct record *record, size_t size) {
  (void)record;
  for (size_t cut = 0; cut < size; cut++) {
    assert_int_equal(record_decode(encoded, cut, &decoded), RECORD_INCOMPLETE);
  }
}

static void record_cut_at_any_byte_is_incomplete(void **state) {
  (void)state;
  for_random_records(3, check_prefixes);
}

static void check_small_buffer(const struct record *record, size_t size) {
  encoded[size - 1] = 'x';
  assert_int_equal(record_encode(record, encoded, size - 1), size);
  assert_int_equal(encoded[size - 1], 'x');
}

static void encoder_stays_within_its_buffer(void **state) {
  (void)state;
  for_random_records(10, check_small_buffer);
}

static void missing_fields_are_zero_and_further_ones_are_skipped(void **state) {
  (void)state;
  assert_int_equal(
      record_decode(BYTES("\x98\x04\x01\x02\x03\x04\x05\xc4\x01z\x92\x01\x02"), &decoded),
      RECORD_OK);
  assert_int_equal(decoded.size_bytes, 13);
  assert_int_equal(decoded.record.stack.line, 3);

  assert_int_equal(record_decode(BYTES("\x92\x04\x07"), &decoded), RECORD_OK);
  assert_int_equal(decoded.record.stack.parent, 7);
  assert_int_equal(decoded.record.stack.line, 0);
}

static void unknown_type_is_skipped_whole(void **state) {
  (void)state;
  assert_int_equal(record_decode(BYTES("\x93\x7e\x01\xc4\x01z"), &decoded), RECORD_OK);
  assert_int_equal(decoded.record.type, RECORD_UNKNOWN);
  assert_int_equal(decoded.size_bytes, 6);
}

static void wrong_shapes_and_sizes_are_refused_from_their_first_bytes(void **state) {
  (void)state;
  static const struct {
    const char *data;
    size_t size;
    enum record_status status;
  } cases[] = {
      {BYTES("\x04"), RECORD_MALFORMED},             /* Not an array. */
      {BYTES("\x90"), RECORD_MALFORMED},             /* No type. */
      {BYTES("\xdc\x00\x41"), RECORD_MALFORMED},     /* Too many fields. */
      {BYTES("\x92\x04\xff"), RECORD_MALFORMED},     /* A negative number. */
      {BYTES("\x92\x04\xc4\x00"), RECORD_MALFORMED}, /* Bytes for a number. */
      {BYTES("\x92\x01\xa1z"), RECORD_MALFORMED},    /* A string for bytes. */
      {BYTES("\x93\x07\x01\x91\x91"), RECORD_MALFORMED},
      {BYTES("\x92\x01\xc6\x00\x20\x00\x00"), RECORD_TOO_LARGE},
      {BYTES("\x93\x07\x01\xdc\x03\x01"), RECORD_TOO_LARGE},
      {BYTES("\x93\x07\x01\xdd\xff\xff\xff\xff"), RECORD_TOO_LARGE},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    assert_int_equal(record_decode(cases[i].data, cases[i].size, &decoded), cases[i].status);
  }
}

static void checksum_is_fnv_1a_in_any_parts(void **state) {
  (void)state;
  assert_int_equal(checksum_add(CHECKSUM_START, BYTES("foobar")), 0xbf9cf968);
  assert_int_equal(checksum_add(checksum_add(CHECKSUM_START, BYTES("fo")), BYTES("obar")),
                   0xbf9cf968);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(encoder_decoder_and_msgpack_agree),
      cmocka_unit_test(record_cut_at_any_byte_is_incomplete),
      cmocka_unit_test(encoder_stays_within_its_buffer),
      cmocka_unit_test(missing_fields_are_zero_and_further_ones_are_skipped),
      cmocka_unit_test(unknown_type_is_skipped_whole),
      cmocka_unit_test(wrong_shapes_and_sizes_are_refused_from_their_first_bytes),
      cmocka_unit_test(checksum_is_fnv_1a_in_any_parts),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
