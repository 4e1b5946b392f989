#include "profiler/report/export/binary.h"

#include <limits.h>

#include "profiler/model/bytes.h"
#include "profiler/report/text/glyph.h"

enum {
  WIRE_TYPE_BITS = 3,
  WIRE_TYPE_VARINT = 0,
  WIRE_TYPE_BYTES = 2,
};

void binary_add_little_endian(struct buffer *output, uint64_t value, size_t size_bytes) {
  char bytes[sizeof(value)];
  for (size_t i = 0; i < sizeof(bytes); i++) {
    bytes[i] = (char)(value >> (i * CHAR_BIT) & UCHAR_MAX);
  }
  buffer_add(output, (struct record_bytes){bytes, size_bytes});
}

void binary_add_safe_text(struct buffer *output, struct record_bytes text) {
  while (text.size > 0) {
    uint32_t code_point;
    struct record_bytes character = bytes_take_character(&text, &code_point);
    bool is_safe = code_point != UTF8_INVALID && !glyph_is_control(code_point);
    buffer_add(output, is_safe ? character : record_text(UTF8_REPLACEMENT));
  }
}

void protobuf_add_number(struct buffer *output, unsigned field, uint64_t value) {
  if (value != 0) {
    buffer_add_varint(output, field << WIRE_TYPE_BITS | WIRE_TYPE_VARINT);
    buffer_add_varint(output, value);
  }
}

void protobuf_add_bytes(struct buffer *output, unsigned field, struct record_bytes bytes) {
  buffer_add_varint(output, field << WIRE_TYPE_BITS | WIRE_TYPE_BYTES);
  buffer_add_varint(output, bytes.size);
  buffer_add(output, bytes);
}

void protobuf_move(struct buffer *output, unsigned field, struct buffer *content) {
  protobuf_add_bytes(output, field, buffer_bytes(content));
  output->has_failed |= content->has_failed;
  content->size = 0;
}
