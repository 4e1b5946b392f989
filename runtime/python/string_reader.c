#include "runtime/python/string_reader.h"

#include "runtime/python/python_api.h"

enum {
  STRING_WIDTH_BITS = 3,
  PIECE_BYTES = 256,
  MAX_UTF8_BYTES = 4,
  FIRST_ESCAPED_BYTE = 0xdc80,
  LAST_ESCAPED_BYTE = 0xdcff,
};

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

static bool copy(struct object_reader *reader, void *bytes, uintptr_t address, size_t size) {
  return reader != NULL ? object_reader_copy(reader, bytes, address, size)
                        : safe_memory_read_steady(bytes, address, size);
}

static size_t put_utf8(uint32_t point, char *text) {
  if (point < 0x80 || (point >= FIRST_ESCAPED_BYTE && point <= LAST_ESCAPED_BYTE)) {
    text[0] = (char)(point & 0xff);
    return 1;
  }
  size_t size = 2 + (size_t)(point >= 0x800) + (size_t)(point >= 0x10000);
  for (size_t i = size - 1; i > 0; i--) {
    text[i] = (char)(0x80 | (point & 0x3f));
    point >>= 6;
  }
  text[0] = (char)((0xff00U >> size | point) & 0xff);
  return size;
}

static uintptr_t find_characters(struct object_reader *reader, uintptr_t string, const char *head,
                                 bool is_ascii) {
  if (!layout_bits(head, python_layout.string.is_compact_bit, 1)) {
    uintptr_t data = 0;
    return copy(reader, &data, string + python_layout.string.data, sizeof(data)) ? data : 0;
  }
  return string + (is_ascii ? python_layout.string.ascii_size : python_layout.string.compact_size);
}

bool string_reader_text(struct object_reader *reader, uintptr_t string, char *text, size_t capacity,
                        size_t *size) {
  char head[LAYOUT_HEAD_BYTES];
  if (!copy(reader, head, string, python_layout.string.ascii_size)) {
    return false;
  }
  size_t length = layout_word(head, python_layout.string.length);
  size_t width = layout_bits(head, python_layout.string.width_bit, STRING_WIDTH_BITS);
  if (length > INTPTR_MAX || (width != 1 && width != 2 && width != 4)) {
    return false;
  }
  bool is_ascii = layout_bits(head, python_layout.string.is_ascii_bit, 1);
  uintptr_t characters = find_characters(reader, string, head, is_ascii);
  length = smaller(length, capacity);
  if (is_ascii) {
    *size = length;
    return copy(reader, text, characters, length);
  }
  char piece[PIECE_BYTES];
  *size = 0;
  for (size_t done = 0; done < length; done += sizeof(piece) / width) {
    size_t count = smaller(length - done, sizeof(piece) / width);
    if (!copy(reader, piece, characters + done * width, count * width)) {
      return false;
    }
    for (size_t i = 0; i < count && *size + MAX_UTF8_BYTES <= capacity; i++) {
      uint32_t point = 0;
      memcpy(&point, piece + i * width, width); /* Every supported processor is little-endian. */
      *size += put_utf8(point, text + *size);
    }
  }
  return true;
}

bool string_reader_whole(struct object_reader *reader, uintptr_t object, char *text,
                         size_t capacity, size_t *size) {
  return object_reader_has_flag(reader, object, PYTHON_TYPE_UNICODE_SUBCLASS) &&
         string_reader_text(reader, object, text, capacity, size) &&
         *size + MAX_UTF8_BYTES <= capacity;
}

bool string_reader_equals(struct object_reader *reader, uintptr_t object,
                          struct record_bytes ascii) {
  char text[STRING_READER_MAX_NAME_BYTES + MAX_UTF8_BYTES];
  size_t size = 0;
  return object_reader_word(reader, object + python_layout.string.length) == ascii.size &&
         string_reader_text(reader, object, text, sizeof(text), &size) && size == ascii.size &&
         memcmp(text, ascii.data, size) == 0;
}
