#include "profiler/report/json_text.h"

#include <inttypes.h>

#include "profiler/model/bytes.h"
#include "profiler/report/text/glyph.h"

enum {
  MOST_NUMBER_BYTES = 24
};

static bool is_plain(char byte) {
  return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

static void add_escaped(struct buffer *output, struct record_bytes *text) {
  uint32_t code_point;
  struct record_bytes character = bytes_take_character(text, &code_point);
  if (code_point == UTF8_INVALID) {
    buffer_add_text(output, UTF8_REPLACEMENT);
  } else if (code_point == '"' || code_point == '\\') {
    buffer_format(output, "\\%c", (char)code_point);
  } else if (code_point <= UINT16_MAX && glyph_is_control(code_point)) {
    buffer_format(output, "\\u%04" PRIx32, code_point);
  } else {
    buffer_add(output, character);
  }
}

void json_add_string(struct buffer *output, struct record_bytes text) {
  buffer_add_text(output, "\"");
  while (text.size > 0) {
    size_t size = 0;
    while (size < text.size && is_plain(text.data[size])) {
      size++;
    }
    buffer_add(output, bytes_first(text, size));
    text = bytes_from(text, size);
    if (text.size > 0) {
      add_escaped(output, &text);
    }
  }
  buffer_add_text(output, "\"");
}

void json_add_number(struct buffer *output, uint64_t number) {
  json_add_decimal(output, number, 0);
}

void json_add_decimal(struct buffer *output, uint64_t number, unsigned decimals) {
  while (decimals > 0 && number % 10 == 0) {
    number /= 10;
    decimals--;
  }
  char digits[MOST_NUMBER_BYTES];
  size_t start = sizeof(digits);
  for (unsigned count = 0; number > 0 || count <= decimals; count++) {
    if (count == decimals && count > 0) {
      digits[--start] = '.';
    }
    digits[--start] = (char)('0' + number % 10);
    number /= 10;
  }
  buffer_add(output, (struct record_bytes){digits + start, sizeof(digits) - start});
}

void json_separate(struct buffer *output) {
  struct record_bytes written = buffer_bytes(output);
  if (!bytes_end_with(written, "[") && !bytes_end_with(written, "{")) {
    buffer_add_text(output, ",");
  }
}

void json_add_field(struct buffer *output, const char *name, uint64_t number) {
  json_separate(output);
  buffer_add_text(output, "\"");
  buffer_add_text(output, name);
  buffer_add_text(output, "\":");
  json_add_number(output, number);
}
