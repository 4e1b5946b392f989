#include "profiler/model/bytes.h"

#include "profiler/format/hash.h"

enum {
  LAST_CODE_POINT = 0x10ffff,
  FIRST_SURROGATE = 0xd800,
  LAST_SURROGATE = 0xdfff,
};

struct record_bytes bytes_from(struct record_bytes bytes, size_t offset) {
  return (struct record_bytes){bytes.data + offset, bytes.size - offset};
}

struct record_bytes bytes_first(struct record_bytes bytes, size_t size) {
  return (struct record_bytes){bytes.data, size};
}

bool bytes_equal(struct record_bytes bytes, const char *text) {
  return bytes.size == strlen(text) && bytes_start_with(bytes, text);
}

bool bytes_start_with(struct record_bytes bytes, const char *prefix) {
  size_t size = strlen(prefix);
  return size == 0 || (bytes.size >= size && memcmp(bytes.data, prefix, size) == 0);
}

bool bytes_end_with(struct record_bytes bytes, const char *suffix) {
  size_t size = strlen(suffix);
  return bytes.size >= size && bytes_equal(bytes_from(bytes, bytes.size - size), suffix);
}

uint64_t bytes_hash(uint64_t hash, struct record_bytes bytes) {
  return hash_bytes(hash_add(hash, bytes.size), bytes.data, bytes.size);
}

size_t bytes_find(struct record_bytes bytes, const char *text) {
  for (size_t offset = 0; offset < bytes.size; offset++) {
    if (bytes.data[offset] == text[0] && bytes_start_with(bytes_from(bytes, offset), text)) {
      return offset;
    }
  }
  return BYTES_NOT_FOUND;
}

bool bytes_contain(struct record_bytes bytes, const char *text) {
  return bytes_find(bytes, text) != BYTES_NOT_FOUND;
}

static bool is_one_of(char byte, const char *set) {
  return byte != '\0' && strchr(set, byte) != NULL;
}

struct record_bytes bytes_last_part(struct record_bytes bytes, const char *separators) {
  size_t start = bytes.size;
  while (start > 0 && !is_one_of(bytes.data[start - 1], separators)) {
    start--;
  }
  return bytes_from(bytes, start);
}

struct record_bytes bytes_take_part(struct record_bytes *bytes, const char *separators) {
  struct record_bytes part = bytes_first(*bytes, 0);
  while (part.size < bytes->size && !is_one_of(bytes->data[part.size], separators)) {
    part.size++;
  }
  *bytes = bytes_from(*bytes, part.size < bytes->size ? part.size + 1 : part.size);
  return part;
}

/* 0 for a byte that cannot start a character. */
static size_t sequence_size(uint8_t first) {
  if (first < 0xc0) {
    return first < 0x80 ? 1 : 0;
  }
  if (first < 0xf0) {
    return first < 0xe0 ? 2 : 3;
  }
  return first < 0xf8 ? 4 : 0;
}

static uint32_t decode_sequence(const uint8_t *data, size_t size) {
  static const uint32_t first_byte_masks[] = {0, 0x7f, 0x1f, 0x0f, 0x07};
  static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  uint32_t code_point = data[0] & first_byte_masks[size];
  for (size_t i = 1; i < size; i++) {
    if ((data[i] & 0xc0) != 0x80) {
      return UTF8_INVALID;
    }
    code_point = code_point << 6 | (data[i] & 0x3fU);
  }
  bool is_surrogate = code_point >= FIRST_SURROGATE && code_point <= LAST_SURROGATE;
  bool is_valid = code_point >= smallest[size] && code_point <= LAST_CODE_POINT && !is_surrogate;
  return is_valid ? code_point : UTF8_INVALID;
}

struct record_bytes bytes_take_character(struct record_bytes *bytes, uint32_t *code_point) {
  const uint8_t *data = (const uint8_t *)bytes->data;
  size_t size = sequence_size(data[0]);
  *code_point = size > 0 && size <= bytes->size ? decode_sequence(data, size) : UTF8_INVALID;
  struct record_bytes character = bytes_first(*bytes, *code_point != UTF8_INVALID ? size : 1);
  *bytes = bytes_from(*bytes, character.size);
  return character;
}
