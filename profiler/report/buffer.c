#include "profiler/report/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "profiler/containers/array.h"

enum {
  VARINT_BITS = 7,
  VARINT_GOES_ON = 1 << VARINT_BITS,
  VARINT_MOST_BYTES = 10,
  LEAST_DRAINED_BYTES = 64 * 1024,
};

/* Where the new bytes belong, or NULL. */
static char *extend(struct buffer *buffer, size_t size) {
  if (buffer->has_failed ||
      !array_reserve(&buffer->data, &buffer->capacity, buffer->size + size + 1, 1)) {
    buffer->has_failed = true;
    return NULL;
  }
  buffer->size += size;
  buffer->data[buffer->size] = '\0';
  return buffer->data + buffer->size - size;
}

void buffer_add(struct buffer *buffer, struct record_bytes bytes) {
  char *room = extend(buffer, bytes.size);
  if (room != NULL && bytes.size > 0) {
    memcpy(room, bytes.data, bytes.size);
  }
}

void buffer_add_text(struct buffer *buffer, const char *text) {
  buffer_add(buffer, record_text(text));
}

void buffer_add_repeated(struct buffer *buffer, char byte, size_t count) {
  char *room = extend(buffer, count);
  if (room != NULL) {
    memset(room, byte, count);
  }
}

void buffer_add_varint(struct buffer *buffer, uint64_t value) {
  char bytes[VARINT_MOST_BYTES];
  size_t size = 0;
  for (; value >= VARINT_GOES_ON; value >>= VARINT_BITS) {
    bytes[size++] = (char)(value % VARINT_GOES_ON + VARINT_GOES_ON);
  }
  bytes[size++] = (char)value;
  buffer_add(buffer, (struct record_bytes){bytes, size});
}

void buffer_format(struct buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): misreported in all but the first file. */
  int size = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  char *room = size >= 0 ? extend(buffer, (size_t)size) : NULL;
  if (room == NULL) {
    buffer->has_failed = true;
    return;
  }
  va_start(arguments, format);
  vsnprintf(room, (size_t)size + 1, format, arguments);
  va_end(arguments);
}

void buffer_drain(struct buffer *buffer) {
  if (buffer->sink == NULL || buffer->has_failed || buffer->size <= LEAST_DRAINED_BYTES) {
    return;
  }
  struct record_bytes drained = {buffer->data, buffer->size - 1};
  char last = buffer->data[drained.size];
  buffer->has_failed = !buffer->sink->write(buffer->sink, drained);
  buffer->size = 0;
  buffer_add_repeated(buffer, last, 1);
}

struct record_bytes buffer_bytes(const struct buffer *buffer) {
  return (struct record_bytes){buffer->data != NULL ? buffer->data : "", buffer->size};
}

void buffer_free(struct buffer *buffer) {
  free(buffer->data);
  *buffer = (struct buffer){0};
}
