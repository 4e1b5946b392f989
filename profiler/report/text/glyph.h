/* Splits any bytes into what a terminal shows, so that text from a profile can neither steer the
 * terminal nor overflow a line. Independent of the locale: the output is UTF-8. */
#ifndef PROFPYTHON_REPORT_TEXT_GLYPH_H
#define PROFPYTHON_REPORT_TEXT_GLYPH_H

#include "profiler/report/buffer.h"

struct glyph {
  struct record_bytes bytes; /* Safe to print. */
  unsigned width;            /* 1 or 2 columns. */
};

/* Control characters, and those that break a line, reorder it or are invisible. */
bool glyph_is_control(uint32_t code_point);

/* Takes a character and its accents off `text`, which is not empty. White space becomes a blank;
 * other controls and invalid bytes become U+FFFD. */
struct glyph glyph_take(struct record_bytes *text);

/* The width of the text, or `most` if it is wider than that. */
size_t glyph_measure(struct record_bytes text, size_t most);

void glyph_add_all(struct buffer *output, struct record_bytes text);

#endif
