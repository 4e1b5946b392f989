#include "profiler/report/text/glyph.h"

#include <utf8proc.h>

#include "profiler/model/bytes.h"

enum {
  MAX_ACCENTS =
      2 /* Further accents take a column each, so that a line's size in bytes is bounded. */
};

static const utf8proc_property_t *properties_of(uint32_t code_point) {
  return utf8proc_get_property((utf8proc_int32_t)code_point);
}

bool glyph_is_control(uint32_t code_point) {
  utf8proc_propval_t category = properties_of(code_point)->category;
  return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
         category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

/* Whether it is drawn in the columns of the character before it, as also the vowel and the last
 * consonant of a decomposed Korean syllable are. */
static bool is_accent(uint32_t code_point) {
  const utf8proc_property_t *properties = properties_of(code_point);
  return properties->category == UTF8PROC_CATEGORY_MN ||
         properties->category == UTF8PROC_CATEGORY_ME ||
         properties->boundclass == UTF8PROC_BOUNDCLASS_V ||
         properties->boundclass == UTF8PROC_BOUNDCLASS_T;
}

/* The size of the accents that were taken off `text`. */
static size_t take_accents(struct record_bytes *text) {
  size_t size = 0;
  for (unsigned i = 0; i < MAX_ACCENTS && text->size > 0; i++) {
    struct record_bytes rest = *text;
    uint32_t code_point;
    struct record_bytes accent = bytes_take_character(&rest, &code_point);
    if (!is_accent(code_point)) {
      break;
    }
    size += accent.size;
    *text = rest;
  }
  return size;
}

/* Nearly all text is printable ASCII, which needs none of Unicode's tables unless an accent
 * follows. */
static bool starts_plainly(struct record_bytes text) {
  const unsigned char *bytes = (const unsigned char *)text.data;
  return bytes[0] >= ' ' && bytes[0] <= '~' && (text.size == 1 || bytes[1] <= '~');
}

struct glyph glyph_take(struct record_bytes *text) {
  if (text->size > 0 && starts_plainly(*text)) {
    text->size--;
    return (struct glyph){{text->data++, 1}, 1};
  }
  uint32_t code_point;
  struct record_bytes character = bytes_take_character(text, &code_point);
  if (code_point >= '\t' && code_point <= '\r') {
    return (struct glyph){record_text(" "), 1};
  }
  if (code_point == UTF8_INVALID || glyph_is_control(code_point)) {
    return (struct glyph){record_text(UTF8_REPLACEMENT), 1};
  }
  character.size += take_accents(text);
  return (struct glyph){character, utf8proc_charwidth((utf8proc_int32_t)code_point) > 1 ? 2 : 1};
}

size_t glyph_measure(struct record_bytes text, size_t most) {
  size_t width = 0;
  while (text.size > 0 && width < most) {
    width += glyph_take(&text).width;
  }
  return width < most ? width : most;
}

void glyph_add_all(struct buffer *output, struct record_bytes text) {
  while (text.size > 0) {
    buffer_add(output, glyph_take(&text).bytes);
  }
}
