#include "profiler/format/record_decoder.h"

#include "profiler/format/record_schema.h"

/* The first bytes of the msgpack values that records are made of. */
enum {
  TAG_LAST_FIXINT = 0x7f,
  TAG_FIXARRAY = 0x90,
  TAG_LAST_FIXARRAY = 0x9f,
  TAG_BIN8 = 0xc4,
  TAG_BIN32 = 0xc6,
  TAG_UINT8 = 0xcc,
  TAG_UINT64 = 0xcf,
  TAG_ARRAY16 = 0xdc,
  TAG_ARRAY32 = 0xdd,
};

struct cursor {
  const uint8_t *data;
  size_t size;
  size_t position;
  enum record_status status; /* Once it is not RECORD_OK, every read gives nothing. */
};

/* A number, or the length of the bytes or numbers that follow. */
struct head {
  enum record_field_kind kind;
  uint64_t value;
};

static void cursor_fail(struct cursor *cursor, enum record_status status) {
  if (cursor->status == RECORD_OK) {
    cursor->status = status;
  }
}

static const uint8_t *cursor_take(struct cursor *cursor, uint64_t size) {
  if (size > RECORD_MAX_SIZE_BYTES - cursor->position) {
    cursor_fail(cursor, RECORD_TOO_LARGE);
  } else if (size > cursor->size - cursor->position) {
    cursor_fail(cursor, RECORD_INCOMPLETE);
  }
  if (cursor->status != RECORD_OK) {
    return NULL;
  }
  cursor->position += size;
  return cursor->data + cursor->position - size;
}

static uint64_t read_big_endian(struct cursor *cursor, unsigned size) {
  const uint8_t *bytes = cursor_take(cursor, size);
  uint64_t value = 0;
  for (unsigned i = 0; bytes != NULL && i < size; i++) {
    value = value << 8 | bytes[i];
  }
  return value;
}

static inline struct head read_head(struct cursor *cursor) {
  unsigned tag = (unsigned)read_big_endian(cursor, 1);
  if (tag <= TAG_LAST_FIXINT) {
    return (struct head){RECORD_FIELD_NUMBER, tag};
  }
  if (tag >= TAG_UINT8 && tag <= TAG_UINT64) {
    return (struct head){RECORD_FIELD_NUMBER, read_big_endian(cursor, 1U << (tag - TAG_UINT8))};
  }
  if (tag >= TAG_FIXARRAY && tag <= TAG_LAST_FIXARRAY) {
    return (struct head){RECORD_FIELD_NUMBERS, tag - TAG_FIXARRAY};
  }
  if (tag >= TAG_ARRAY16 && tag <= TAG_ARRAY32) {
    return (struct head){RECORD_FIELD_NUMBERS, read_big_endian(cursor, 2U << (tag - TAG_ARRAY16))};
  }
  if (tag >= TAG_BIN8 && tag <= TAG_BIN32) {
    return (struct head){RECORD_FIELD_BYTES, read_big_endian(cursor, 1U << (tag - TAG_BIN8))};
  }
  cursor_fail(cursor, RECORD_MALFORMED);
  return (struct head){RECORD_FIELD_NONE, 0};
}

static uint64_t read_head_of_kind(struct cursor *cursor, enum record_field_kind kind) {
  struct head head = read_head(cursor);
  if (head.kind != kind) {
    cursor_fail(cursor, RECORD_MALFORMED);
  }
  return cursor->status == RECORD_OK ? head.value : 0;
}

/* `values` is NULL to skip them. */
static void read_numbers(struct cursor *cursor, uint64_t count, uint64_t *values) {
  if (count > RECORD_MAX_NUMBERS) {
    cursor_fail(cursor, RECORD_TOO_LARGE);
  }
  for (uint64_t i = 0; i < count && cursor->status == RECORD_OK; i++) {
    uint64_t value = read_head_of_kind(cursor, RECORD_FIELD_NUMBER);
    if (values != NULL) {
      values[i] = value;
    }
  }
}

static void skip_field(struct cursor *cursor) {
  struct head head = read_head(cursor);
  if (head.kind == RECORD_FIELD_BYTES) {
    cursor_take(cursor, head.value);
  } else if (head.kind == RECORD_FIELD_NUMBERS) {
    read_numbers(cursor, head.value, NULL);
  }
}

static void read_field(struct cursor *cursor, struct record_field field,
                       struct decoded_record *decoded) {
  void *target = (char *)&decoded->record + field.offset;
  uint64_t value = read_head_of_kind(cursor, field.kind);
  switch (field.kind) {
    case RECORD_FIELD_BYTES:
      *(struct record_bytes *)target =
          (struct record_bytes){(const char *)cursor_take(cursor, value), value};
      break;
    case RECORD_FIELD_NUMBERS:
      read_numbers(cursor, value, decoded->numbers);
      *(struct record_numbers *)target = (struct record_numbers){decoded->numbers, value};
      break;
    default:
      *(uint64_t *)target = value;
      break;
  }
}

enum record_status record_decode(const char *data, size_t size, struct decoded_record *decoded) {
  struct cursor cursor = {.data = (const uint8_t *)data, .size = size};
  uint64_t length = read_head_of_kind(&cursor, RECORD_FIELD_NUMBERS);
  if (length == 0 || length > RECORD_MAX_FIELDS) {
    cursor_fail(&cursor, RECORD_MALFORMED);
  }
  uint64_t type = read_head_of_kind(&cursor, RECORD_FIELD_NUMBER);
  const struct record_schema *schema = record_schema_find(type);
  size_t known_count = schema != NULL ? record_schema_field_count(schema) : 0;

  memset(&decoded->record, 0, sizeof(decoded->record));
  decoded->record.type = schema != NULL ? (enum record_type)type : RECORD_UNKNOWN;
  for (size_t i = 0; i + 1 < length && cursor.status == RECORD_OK; i++) {
    if (i < known_count) {
      read_field(&cursor, schema->fields[i], decoded);
    } else {
      skip_field(&cursor);
    }
  }
  decoded->size_bytes = cursor.position;
  return cursor.status;
}

bool record_decode_numbers(struct record_bytes encoded, uint64_t *numbers, size_t count) {
  struct cursor cursor = {.data = (const uint8_t *)encoded.data, .size = encoded.size};
  uint64_t length = read_head_of_kind(&cursor, RECORD_FIELD_NUMBERS);
  for (size_t i = 0; i < count; i++) {
    numbers[i] = i < length ? read_head_of_kind(&cursor, RECORD_FIELD_NUMBER) : 0;
  }
  return cursor.status == RECORD_OK;
}
