#include "profiler/report/text/glyph.h"

#include "profiler/model/bytes.h"

enum {
  MAX_ACCENTS =
      2 /* Further accents take a column each, so that a line's size in bytes is bounded. */
};

struct range {
  uint32_t first;
  uint32_t last;
};

/* Each list is in rising order. */
static const struct range controls[] = {
    {0x0000, 0x001f}, {0x007f, 0x009f}, {0x061c, 0x061c}, {0x200b, 0x200f},
    {0x2028, 0x202e}, {0x2060, 0x206f}, {0xfeff, 0xfeff}, {0xfff9, 0xfffb},
};

/* The common ones only. Taking a character for wider than it is costs no more than alignment. */
static const struct range accents[] = {
    {0x0300, 0x036f}, {0x0483, 0x0489}, {0x0591, 0x05bd}, {0x064b, 0x065f}, {0x1ab0, 0x1aff},
    {0x1dc0, 0x1dff}, {0x20d0, 0x20ff}, {0x3099, 0x309a}, {0xfe20, 0xfe2f},
};

/* Unicode 15's East Asian Wide and Fullwidth characters, with some gaps between them closed. */
static const struct range wide[] = {
    {0x1100, 0x115f},   {0x231a, 0x231b},   {0x2329, 0x232a},   {0x23e9, 0x23ec},
    {0x23f0, 0x23f0},   {0x23f3, 0x23f3},   {0x25fd, 0x25fe},   {0x2614, 0x2615},
    {0x2648, 0x2653},   {0x267f, 0x267f},   {0x2693, 0x2693},   {0x26a1, 0x26a1},
    {0x26aa, 0x26ab},   {0x26bd, 0x26be},   {0x26c4, 0x26c5},   {0x26ce, 0x26ce},
    {0x26d4, 0x26d4},   {0x26ea, 0x26ea},   {0x26f2, 0x26f3},   {0x26f5, 0x26f5},
    {0x26fa, 0x26fa},   {0x26fd, 0x26fd},   {0x2705, 0x2705},   {0x270a, 0x270b},
    {0x2728, 0x2728},   {0x274c, 0x274c},   {0x274e, 0x274e},   {0x2753, 0x2755},
    {0x2757, 0x2757},   {0x2795, 0x2797},   {0x27b0, 0x27b0},   {0x27bf, 0x27bf},
    {0x2b1b, 0x2b1c},   {0x2b50, 0x2b50},   {0x2b55, 0x2b55},   {0x2e80, 0x303e},
    {0x3041, 0xa4c6},   {0xa960, 0xa97c},   {0xac00, 0xd7a3},   {0xf900, 0xfaff},
    {0xfe10, 0xfe19},   {0xfe30, 0xfe6b},   {0xff01, 0xff60},   {0xffe0, 0xffe6},
    {0x16fe0, 0x1b2fb}, {0x1f004, 0x1f004}, {0x1f0cf, 0x1f0cf}, {0x1f18e, 0x1f19a},
    {0x1f200, 0x1faff}, {0x20000, 0x3fffd},
};

#define LIES_IN(code_point, ranges) lies_in(code_point, ranges, sizeof(ranges) / sizeof(*(ranges)))

static bool lies_in(uint32_t code_point, const struct range *ranges, size_t count) {
  for (size_t i = 0; i < count && ranges[i].first <= code_point; i++) {
    if (code_point <= ranges[i].last) {
      return true;
    }
  }
  return false;
}

bool glyph_is_control(uint32_t code_point) {
  return LIES_IN(code_point, controls);
}

/* The size of the accents that were taken off `text`. */
static size_t take_accents(struct record_bytes *text) {
  size_t size = 0;
  for (unsigned i = 0; i < MAX_ACCENTS && text->size > 0; i++) {
    struct record_bytes rest = *text;
    uint32_t code_point;
    struct record_bytes accent = bytes_take_character(&rest, &code_point);
    if (!LIES_IN(code_point, accents)) {
      break;
    }
    size += accent.size;
    *text = rest;
  }
  return size;
}

struct glyph glyph_take(struct record_bytes *text) {
  uint32_t code_point;
  struct record_bytes character = bytes_take_character(text, &code_point);
  if (code_point >= '\t' && code_point <= '\r') {
    return (struct glyph){record_text(" "), 1};
  }
  if (code_point == UTF8_INVALID || glyph_is_control(code_point)) {
    return (struct glyph){record_text(UTF8_REPLACEMENT), 1};
  }
  character.size += take_accents(text);
  return (struct glyph){character, LIES_IN(code_point, wide) ? 2 : 1};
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
