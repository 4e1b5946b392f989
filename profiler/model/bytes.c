#include "profiler/model/bytes.h"

#include <utf8proc.h>

#include "profiler/format/hash.h"

struct record_bytes bytes_from(struct record_bytes bytes, size_t offset) {
  return (struct record_bytes){bytes.data + offset, bytes.size - offset};
}

struct record_bytes bytes_first(struct record_bytes bytes, size_t size) {
  return (struct record_bytes){bytes.data, size};
}

bool bytes_are_equal(struct record_bytes one, struct record_bytes other) {
  return one.size == other.size && (one.size == 0 || memcmp(one.data, other.data, one.size) == 0);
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
  while (*set != '\0' && *set != byte) {
    set++;
  }
  return *set != '\0';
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
  if (bytes->size > 0 && separators[0] != '\0' && separators[1] == '\0') {
    const char *end = memchr(bytes->data, separators[0], bytes->size);
    part.size = end != NULL ? (size_t)(end - bytes->data) : bytes->size;
  }
  while (part.size < bytes->size && !is_one_of(bytes->data[part.size], separators)) {
    part.size++;
  }
  *bytes = bytes_from(*bytes, part.size < bytes->size ? part.size + 1 : part.size);
  return part;
}

struct record_bytes bytes_take_character(struct record_bytes *bytes, uint32_t *code_point) {
  utf8proc_int32_t decoded;
  utf8proc_ssize_t size =
      utf8proc_iterate((const uint8_t *)bytes->data, (utf8proc_ssize_t)bytes->size, &decoded);
  *code_point = size > 0 ? (uint32_t)decoded : UTF8_INVALID;
  struct record_bytes character = bytes_first(*bytes, size > 0 ? (size_t)size : 1);
  *bytes = bytes_from(*bytes, character.size);
  return character;
}
