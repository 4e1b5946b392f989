#include "profiler/aggregator/source/source_text.h"

#include <stdlib.h>

#include "profiler/aggregator/source/source_encoding.h"
#include "profiler/aggregator/source/source_file.h"
#include "profiler/aggregator/system/codec.h"
#include "profiler/model/bytes.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
  MARK_SIZE = sizeof(BYTE_ORDER_MARK) - 1,
  REPLACEMENT_SIZE = sizeof(CODEC_REPLACEMENT) - 1,
  FIRST_TRAIL_BYTE = 0x80,
  RUN_BYTES = 1024,
};

/* Gives the first character of `data` as it is to be stored. Returns how many bytes it took. */
static size_t take_character(const char *data, size_t size, struct record_bytes *character) {
  if (data[0] == '\r') {
    *character = record_text("\n");
    return size > 1 && data[1] == '\n' ? 2 : 1;
  }
  if ((uint8_t)data[0] < FIRST_TRAIL_BYTE) {
    *character = (struct record_bytes){data, 1};
    return 1;
  }
  uint32_t code_point;
  struct record_bytes taken = bytes_take_character(&(struct record_bytes){data, size}, &code_point);
  *character = code_point != UTF8_INVALID ? taken : record_text(CODEC_REPLACEMENT);
  return taken.size;
}

/* Nearly all source is plain ASCII. With no branch, this compiles to vector code. */
static bool is_plain_run(const char *data, size_t size) {
  uint8_t odd_bits = 0;
  for (size_t i = 0; i < size; i++) {
    odd_bits |= (uint8_t)data[i] | (data[i] == '\r' ? FIRST_TRAIL_BYTE : 0);
  }
  return odd_bits < FIRST_TRAIL_BYTE;
}

struct line_copy {
  char *output;
  size_t output_size;
  size_t line_size;
};

static void copy_run(struct line_copy *copy, const char *data) {
  size_t last_line_size = 0;
  while (last_line_size < RUN_BYTES && data[RUN_BYTES - 1 - last_line_size] != '\n') {
    last_line_size++;
  }
  memcpy(copy->output + copy->output_size, data, RUN_BYTES);
  copy->output_size += RUN_BYTES;
  copy->line_size = last_line_size < RUN_BYTES ? last_line_size : copy->line_size + RUN_BYTES;
}

static size_t copy_character(struct line_copy *copy, const char *data, size_t size) {
  struct record_bytes character;
  size_t taken = take_character(data, size, &character);
  copy->line_size = character.data[0] == '\n' ? 0 : copy->line_size + character.size;
  for (size_t i = 0; i < character.size && copy->line_size < SOURCE_TEXT_MAX_LINE_BYTES; i++) {
    copy->output[copy->output_size++] = character.data[i];
  }
  return taken;
}

/* `output` has room for a replacement of each byte, and a newline. Returns the size used. */
static size_t copy_lines(const char *data, size_t size, char *output) {
  struct line_copy copy = {.output = output};
  for (size_t position = 0; position < size;) {
    size_t end = size - position > RUN_BYTES ? position + RUN_BYTES : size;
    if (end < size && copy.line_size + RUN_BYTES < SOURCE_TEXT_MAX_LINE_BYTES &&
        is_plain_run(data + position, RUN_BYTES)) {
      copy_run(&copy, data + position);
      position = end;
    }
    while (position < end) {
      position += copy_character(&copy, data + position, size - position);
    }
  }
  if (copy.line_size > 0) {
    output[copy.output_size++] = '\n';
  }
  return copy.output_size;
}

static bool decode_utf8(struct source_text *text, const char *data, size_t size) {
  char *output = size < SIZE_MAX / REPLACEMENT_SIZE ? malloc((size + 1) * REPLACEMENT_SIZE) : NULL;
  if (output == NULL) {
    return false;
  }
  size_t output_size = copy_lines(data, size, output);
  char *fitted = realloc(output, output_size + 1);
  *text = (struct source_text){.data = fitted != NULL ? fitted : output, .size = output_size};
  return true;
}

bool source_text_decode(struct source_text *text, const char *data, size_t size) {
  *text = (struct source_text){0};
  if (size >= MARK_SIZE && memcmp(data, BYTE_ORDER_MARK, MARK_SIZE) == 0) {
    return decode_utf8(text, data + MARK_SIZE, size - MARK_SIZE);
  }
  char encoding[SOURCE_ENCODING_NAME_SIZE];
  size_t converted_size = 0;
  char *converted = source_encoding_find(data, size, encoding)
                        ? codec_to_utf8(encoding, data, size, &converted_size)
                        : NULL;
  /* Without the right character set, the ASCII in the file still reads well. */
  bool is_decoded = converted != NULL ? decode_utf8(text, converted, converted_size)
                                      : decode_utf8(text, data, size);
  free(converted);
  return is_decoded;
}

/* Whether it would be stored just as it is, but for a last newline. */
static bool is_plain_text(const char *data, size_t size) {
  char encoding[SOURCE_ENCODING_NAME_SIZE];
  for (size_t start = 0; start < size; start += RUN_BYTES) {
    size_t run_size = size - start < RUN_BYTES ? size - start : RUN_BYTES;
    if (!is_plain_run(data + start, run_size) ||
        (run_size == RUN_BYTES && memchr(data + start, '\n', run_size) == NULL)) {
      return false;
    }
  }
  return size > 0 && !source_encoding_find(data, size, encoding);
}

/* Touching the fresh memory of a copy costs more than all the rest. Frees `data` or keeps it. */
static bool take_over(struct source_text *text, char *data, size_t size) {
  char *grown = is_plain_text(data, size) ? realloc(data, size + 1) : NULL;
  if (grown == NULL) {
    bool is_decoded = source_text_decode(text, data, size);
    free(data);
    return is_decoded;
  }
  grown[size] = '\n';
  *text = (struct source_text){.data = grown, .size = size + (grown[size - 1] != '\n')};
  return true;
}

bool source_text_read(struct source_text *text, const char *path, size_t wanted_bytes) {
  *text = (struct source_text){0};
  struct file_start start = {.wanted_size = wanted_bytes,
                             .max_file_size = SOURCE_TEXT_MAX_FILE_BYTES};
  char *data = source_file_read(path, &start);
  bool is_read = data != NULL && take_over(text, data, start.size);
  if (is_read) {
    text->is_partial = !start.is_whole;
    text->version = start.version;
  }
  return is_read;
}

static size_t count_newlines_in_run(const char *data) {
  uint16_t count = 0;
  for (size_t i = 0; i < RUN_BYTES; i++) {
    count = (uint16_t)(count + (data[i] == '\n'));
  }
  return count;
}

size_t source_text_skip_lines(const struct source_text *text, size_t offset, size_t count) {
  for (; count > 0 && offset < text->size; count--) {
    const char *newline = memchr(text->data + offset, '\n', text->size - offset);
    offset = (size_t)(newline - text->data) + 1;
  }
  return offset;
}

size_t source_text_find_line(struct source_text *text, size_t lines_before) {
  size_t run_count = text->size / RUN_BYTES;
  if (text->line_counts == NULL && run_count > 0) {
    text->line_counts = calloc(run_count + 1, sizeof(*text->line_counts));
    for (size_t run = 0; text->line_counts != NULL && run < run_count; run++) {
      text->line_counts[run + 1] =
          text->line_counts[run] + (uint32_t)count_newlines_in_run(text->data + run * RUN_BYTES);
    }
  }
  size_t run = 0;
  while (text->line_counts != NULL && run < run_count &&
         text->line_counts[run + 1] < lines_before) {
    run++;
  }
  return source_text_skip_lines(text, run * RUN_BYTES,
                                lines_before - (run > 0 ? text->line_counts[run] : 0));
}

void source_text_free(struct source_text *text) {
  free(text->line_counts);
  free(text->data);
  *text = (struct source_text){0};
}
