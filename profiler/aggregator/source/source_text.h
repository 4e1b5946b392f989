/* A Python file as a profile stores it: valid UTF-8, with each line ended by `\n`. */
#ifndef PROFPYTHON_AGGREGATOR_SOURCE_SOURCE_TEXT_H
#define PROFPYTHON_AGGREGATOR_SOURCE_SOURCE_TEXT_H

#include <stdbool.h>

#include "profiler/format/record.h"

enum {
  SOURCE_TEXT_MAX_FILE_BYTES = 8 * 1024 * 1024,
  SOURCE_TEXT_MAX_LINE_BYTES = 64 * 1024, /* Longer lines are cut, so that any fits a record. */
};

/* A zeroed text is an empty one. */
struct source_text {
  char *data;
  size_t size;
  /* How many lines end before each kilobyte. NULL until source_text_find_line has needed it. */
  uint32_t *line_counts;
  bool is_partial;  /* The file goes on, perhaps in the middle of the last line. */
  uint64_t version; /* Of the file. */
};

/* These two leave `text` empty on failure. Otherwise the caller frees it. */
bool source_text_decode(struct source_text *text, const char *data, size_t size);
bool source_text_read(struct source_text *text, const char *path, size_t wanted_bytes);

/* The offset that lies `count` lines after `offset`, or the text's size. */
size_t source_text_skip_lines(const struct source_text *text, size_t offset, size_t count);

/* The same from the text's start, which is quick however far it is. */
size_t source_text_find_line(struct source_text *text, size_t lines_before);

void source_text_free(struct source_text *text);

#endif
