/* Writes lines that are safe to print, never wider than the screen, and without trailing blanks.
 * All text of a text report passes through here. A failure shows in the output's `has_failed`. */
#ifndef PROFPYTHON_REPORT_TEXT_SCREEN_H
#define PROFPYTHON_REPORT_TEXT_SCREEN_H

#include "profiler/report/buffer.h"

enum style {
  STYLE_PLAIN,
  STYLE_STRONG,
  STYLE_FAINT,
  STYLE_PLACE,
  STYLE_WARNING,
};

enum cut {
  CUT_END,
  CUT_START,
};

struct screen {
  struct buffer *output;
  size_t columns; /* At least 1. */
  bool has_color;
  size_t column; /* Where the next glyph goes. */
  size_t written_columns;
  size_t line_count; /* Of lines that have ended. */
};

size_t screen_room(const struct screen *screen);

/* Moves right, never past the edge. */
void screen_move_to(struct screen *screen, size_t column);

/* Writes at most `width` columns, with an ellipsis where the text is cut. */
void screen_write_within(struct screen *screen, enum style style, struct record_bytes text,
                         size_t width, enum cut cut);
void screen_write(struct screen *screen, enum style style, const char *text);

/* The columns that screen_write_within takes with CUT_START, which cuts at a slash if it can. */
size_t screen_measure_path(struct record_bytes path, size_t width);

/* Like screen_write, but goes on to further lines, from the same column, breaking between words. */
void screen_write_wrapped(struct screen *screen, enum style style, struct record_bytes text);

/* Writes a blank and one word of a shell command, escaped, and continues the command on further
 * lines if it must, so that it can still be pasted. */
void screen_write_argument(struct screen *screen, struct record_bytes argument);

void screen_end_line(struct screen *screen);

/* Writes `text` wrapped, and ends the line. */
void screen_sentence(struct screen *screen, enum style style, const char *text);

/* Writes `text` wrapped, ends the line, and frees the text. */
void screen_paragraph(struct screen *screen, enum style style, struct buffer *text);

#endif
