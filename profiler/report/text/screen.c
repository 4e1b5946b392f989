#include "profiler/report/text/screen.h"

#include <ctype.h>

#include "profiler/model/bytes.h"
#include "profiler/report/text/glyph.h"

#define ELLIPSIS "…"
#define STYLE_RESET "\033[0m"
#define CONTINUATION_WIDTH (sizeof(" \\") - 1)

static const char *const style_codes[] = {
    [STYLE_PLAIN] = "",         [STYLE_STRONG] = "\033[1m",   [STYLE_FAINT] = "\033[2m",
    [STYLE_PLACE] = "\033[36m", [STYLE_WARNING] = "\033[33m",
};

size_t screen_room(const struct screen *screen) {
  return screen->columns - screen->column;
}

void screen_move_to(struct screen *screen, size_t column) {
  if (column > screen->column) {
    screen->column = column < screen->columns ? column : screen->columns;
  }
}

/* Blanks are held back until something follows them. */
static void put_glyph(struct screen *screen, struct glyph glyph) {
  if (glyph.width > screen_room(screen)) {
    return;
  }
  if (!bytes_equal(glyph.bytes, " ")) {
    buffer_add_repeated(screen->output, ' ', screen->column - screen->written_columns);
    buffer_add(screen->output, glyph.bytes);
    screen->written_columns = screen->column + glyph.width;
  }
  screen->column += glyph.width;
}

static void put_text(struct screen *screen, struct record_bytes text, size_t width) {
  size_t end = screen->column + width;
  while (text.size > 0) {
    struct glyph glyph = glyph_take(&text);
    if (screen->column + glyph.width > end) {
      return;
    }
    put_glyph(screen, glyph);
  }
}

/* As much of the end as fits in `width`; from a slash on, if that part has one. */
static struct record_bytes fitting_end(struct record_bytes text, size_t width) {
  size_t remaining = glyph_measure(text, SIZE_MAX);
  while (remaining > width) {
    remaining -= glyph_take(&text).width;
  }
  size_t slash = bytes_find(text, "/");
  return slash != BYTES_NOT_FOUND ? bytes_from(text, slash) : text;
}

size_t screen_measure_path(struct record_bytes path, size_t width) {
  size_t whole = glyph_measure(path, width + 1);
  if (whole <= width || width == 0) {
    return whole <= width ? whole : 0;
  }
  return 1 + glyph_measure(fitting_end(path, width - 1), width);
}

static void put_fitted(struct screen *screen, struct record_bytes text, size_t width,
                       enum cut cut) {
  if (glyph_measure(text, width + 1) <= width) {
    put_text(screen, text, width);
  } else if (cut == CUT_END) {
    put_text(screen, text, width - 1);
    put_text(screen, record_text(ELLIPSIS), 1);
  } else {
    put_text(screen, record_text(ELLIPSIS), 1);
    put_text(screen, fitting_end(text, width - 1), width - 1);
  }
}

void screen_write_within(struct screen *screen, enum style style, struct record_bytes text,
                         size_t width, enum cut cut) {
  width = width < screen_room(screen) ? width : screen_room(screen);
  if (width == 0 || text.size == 0) {
    return;
  }
  bool is_styled = screen->has_color && style != STYLE_PLAIN;
  buffer_add_text(screen->output, is_styled ? style_codes[style] : "");
  put_fitted(screen, text, width, cut);
  buffer_add_text(screen->output, is_styled ? STYLE_RESET : "");
}

void screen_write(struct screen *screen, enum style style, const char *text) {
  screen_write_within(screen, style, record_text(text), screen_room(screen), CUT_END);
}

/* The size of the longest run of whole words that fits, which may be 0. */
static size_t size_of_fitting_words(struct record_bytes text, size_t width) {
  size_t size = 0;
  for (size_t end = 1; end <= text.size; end++) {
    if (end < text.size && text.data[end] != ' ') {
      continue;
    }
    if (glyph_measure(bytes_first(text, end), width + 1) > width) {
      break;
    }
    size = end;
  }
  return size;
}

void screen_write_wrapped(struct screen *screen, enum style style, struct record_bytes text) {
  size_t margin = screen_room(screen) > 0 ? screen->column : 0;
  while (text.size > 0) {
    size_t size = size_of_fitting_words(text, screen_room(screen));
    if (size == 0 && screen->column == margin) {
      struct record_bytes rest = text;
      size = bytes_take_part(&rest, " ").size;
    }
    screen_write_within(screen, style, bytes_first(text, size), screen_room(screen), CUT_END);
    text = bytes_from(text, size);
    while (bytes_start_with(text, " ")) {
      text = bytes_from(text, 1);
    }
    if (text.size > 0) {
      screen_end_line(screen);
      screen_move_to(screen, margin);
    }
  }
}

static bool needs_escape(struct glyph glyph) {
  unsigned char byte = (unsigned char)glyph.bytes.data[0];
  return byte < 0x80 && !isalnum(byte) && strchr("%+,-./:=@_", byte) == NULL;
}

static size_t escaped_width(struct record_bytes argument) {
  size_t width = 0;
  while (argument.size > 0) {
    struct glyph glyph = glyph_take(&argument);
    width += glyph.width + (needs_escape(glyph) ? 1 : 0);
  }
  return width;
}

static void continue_command(struct screen *screen) {
  screen_write(screen, STYLE_PLAIN, "\\");
  screen_end_line(screen);
}

void screen_write_argument(struct screen *screen, struct record_bytes argument) {
  screen_write(screen, STYLE_PLAIN, " ");
  if (escaped_width(argument) + CONTINUATION_WIDTH > screen_room(screen)) {
    continue_command(screen);
  }
  while (argument.size > 0) {
    struct glyph glyph = glyph_take(&argument);
    size_t width = glyph.width + (needs_escape(glyph) ? 1 : 0);
    if (screen->column > 0 && width + CONTINUATION_WIDTH > screen_room(screen)) {
      continue_command(screen);
    }
    screen_write(screen, STYLE_PLAIN, needs_escape(glyph) ? "\\" : "");
    put_glyph(screen, glyph);
  }
}

void screen_end_line(struct screen *screen) {
  buffer_add_text(screen->output, "\n");
  screen->column = 0;
  screen->written_columns = 0;
  screen->line_count++;
}

void screen_sentence(struct screen *screen, enum style style, const char *text) {
  screen_write_wrapped(screen, style, record_text(text));
  screen_end_line(screen);
}

void screen_paragraph(struct screen *screen, enum style style, struct buffer *text) {
  screen_write_wrapped(screen, style, buffer_bytes(text));
  screen_end_line(screen);
  if (text->has_failed) {
    screen->output->has_failed = true;
  }
  buffer_free(text);
}
