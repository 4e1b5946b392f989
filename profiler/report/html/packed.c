#include "profiler/report/html/packed.h"

#include <limits.h>

enum {
  BASE64_BITS = 6,
  BASE64_GROUP_BYTES = 3,
  BASE64_GROUP_DIGITS = 4,
};

/* Browsers need no padding. */
static void add_group(struct buffer *output, const unsigned char *bytes, size_t size) {
  static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  uint32_t bits = 0;
  for (size_t i = 0; i < BASE64_GROUP_BYTES; i++) {
    bits = bits << CHAR_BIT | (i < size ? bytes[i] : 0U);
  }
  char digits[BASE64_GROUP_DIGITS];
  for (size_t i = BASE64_GROUP_DIGITS; i > 0; i--, bits >>= BASE64_BITS) {
    digits[i - 1] = alphabet[bits % (1U << BASE64_BITS)];
  }
  buffer_add(output, (struct record_bytes){digits, size + 1});
}

void packed_finish(struct buffer *numbers, struct buffer *output) {
  buffer_add_text(output, "\"");
  for (size_t at = 0; at < numbers->size; at += BASE64_GROUP_BYTES) {
    size_t left = numbers->size - at;
    add_group(output, (const unsigned char *)numbers->data + at,
              left < BASE64_GROUP_BYTES ? left : BASE64_GROUP_BYTES);
  }
  buffer_add_text(output, "\"");
  output->has_failed = output->has_failed || numbers->has_failed;
  buffer_free(numbers);
}
