#include "profiler/report/export/binary.h"

#define ZLIB_CONST

#include <limits.h>
#include <stdio.h>
#include <zlib.h>

#include "profiler/model/bytes.h"
#include "profiler/report/text/glyph.h"

enum {
  WIRE_TYPE_BITS = 3,
  WIRE_TYPE_VARINT = 0,
  WIRE_TYPE_BYTES = 2,
  GZIP_WINDOW_BITS = MAX_WBITS + 16, /* The 16 asks zlib for gzip's header and trailer. */
  GZIP_UNKNOWN_SYSTEM = 255,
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

void gzip_add(struct buffer *output, struct record_bytes content) {
  z_stream stream = {.next_in = (const Bytef *)content.data, .avail_in = (uInt)content.size};
  if (content.size > UINT_MAX ||
      deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    output->has_failed = true;
    return;
  }
  gz_header header = {.os = GZIP_UNKNOWN_SYSTEM}; /* The same file on every system. */
  int status = deflateSetHeader(&stream, &header);
  while (status == Z_OK) {
    char block[BUFSIZ];
    stream.next_out = (Bytef *)block;
    stream.avail_out = sizeof(block);
    status = deflate(&stream, Z_FINISH);
    buffer_add(output, (struct record_bytes){block, sizeof(block) - stream.avail_out});
  }
  output->has_failed |= status != Z_STREAM_END;
  (void)deflateEnd(&stream);
}
