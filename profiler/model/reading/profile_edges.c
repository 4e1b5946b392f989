#include "profiler/model/reading/profile_edges.h"

#include "profiler/format/record_decoder.h"

/* A later version may give its header any fields after the version, so it is not decoded here. */
enum {
  TAG_SHORTEST_HEADER = 0x93,
  TAG_LAST_FIXARRAY = 0x9f,
  TAG_ARRAY16 = 0xdc,
  ARRAY16_HEAD_SIZE = 3,
};

/* The magic as a `bin`. */
static const char signature[] = "\xc4\x06" RECORD_MAGIC;

static size_t position_of_type(const char *data) {
  return (uint8_t)data[0] == TAG_ARRAY16 ? ARRAY16_HEAD_SIZE : 1;
}

bool profile_is_joined(const char *data, size_t size) {
  return size > 0 && position_of_type(data) < size && data[position_of_type(data)] == RECORD_JOINED;
}

enum profile_error profile_check_beginning(const char *data, size_t size) {
  if (size == 0) {
    return PROFILE_OK;
  }
  uint8_t tag = (uint8_t)data[0];
  if (tag != TAG_ARRAY16 && (tag < TAG_SHORTEST_HEADER || tag > TAG_LAST_FIXARRAY)) {
    return PROFILE_FOREIGN;
  }
  size_t position = position_of_type(data);
  if (position < size && data[position] != RECORD_HEADER && data[position] != RECORD_JOINED) {
    return PROFILE_FOREIGN;
  }
  position++;
  for (size_t i = 0; i < sizeof(signature) - 1 && position < size; i++, position++) {
    if (data[position] != signature[i]) {
      return PROFILE_FOREIGN;
    }
  }
  bool is_newer = position < size && (uint8_t)data[position] > RECORD_FORMAT_VERSION;
  return is_newer ? PROFILE_NEWER : PROFILE_OK;
}

/* The size of the record at `data` if it is whole and of this type, else 0. */
static size_t size_of_record(const char *data, size_t size, enum record_type type) {
  struct decoded_record decoded;
  bool matches = record_decode(data, size, &decoded) == RECORD_OK && decoded.record.type == type;
  return matches ? decoded.size_bytes : 0;
}

bool profile_has_ending(const char *data, size_t size) {
  for (size_t length = 1; length <= size && length <= PROFILE_ENDING_MAX_SIZE_BYTES; length++) {
    const char *start = data + size - length;
    size_t first = size_of_record(start, length, RECORD_RUN_END);
    if (first > 0 && first < length &&
        size_of_record(start + first, length - first, RECORD_CHECKPOINT) == length - first) {
      return true;
    }
  }
  return false;
}
