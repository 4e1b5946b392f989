#include "profiler/aggregator/source/source_function.h"

#include <ctype.h>

#include "profiler/model/bytes.h"

enum {
  MAX_LINES = 2000,
  FIRST_NON_ASCII = 0x80,
};

struct line {
  size_t indentation;
  struct record_bytes code; /* What follows that. */
};

static struct line take_line(struct record_bytes *rest) {
  struct line line = {.code = bytes_take_part(rest, "\n")};
  while (line.code.size > 0 &&
         (isblank((unsigned char)line.code.data[0]) || line.code.data[0] == '\f')) {
    line.code = bytes_from(line.code, 1);
    line.indentation++;
  }
  return line;
}

static void end_at(struct source_function *function, struct record_bytes rest, size_t line_count) {
  function->text.size = (size_t)(rest.data - function->text.data);
  function->line_count = line_count;
}

static bool is_in_word(char character) {
  return isalnum((unsigned char)character) || character == '_' ||
         (unsigned char)character >= FIRST_NON_ASCII;
}

/* Takes the text up to the end of its next word. */
static struct record_bytes take_word(struct record_bytes *text) {
  while (text->size > 0 && !is_in_word(text->data[0])) {
    *text = bytes_from(*text, 1);
  }
  struct record_bytes word = bytes_first(*text, 0);
  while (word.size < text->size && is_in_word(text->data[word.size])) {
    word.size++;
  }
  *text = bytes_from(*text, word.size);
  return word;
}

/* Takes the keywords of a definition off the line. Empty if it begins none. */
static struct record_bytes take_keyword(struct record_bytes *code) {
  struct record_bytes word =
      code->size > 0 && is_in_word(code->data[0]) ? take_word(code) : record_text("");
  if (bytes_equal(word, "async")) {
    word = take_word(code);
  }
  bool defines =
      bytes_equal(word, "def") || bytes_equal(word, "class") || bytes_equal(word, "type");
  return defines && code->size > 0 && isblank((unsigned char)code->data[0]) ? word
                                                                            : record_text("");
}

/* The bracket that closes the parameters may be indented like the `def`. Comments and blank lines
 * count only if more of the body follows them. */
static void take_body(struct source_function *function, struct record_bytes *rest,
                      size_t indentation) {
  for (size_t count = function->line_count + 1; count <= MAX_LINES && rest->size > 0; count++) {
    struct line line = take_line(rest);
    if (line.code.size == 0 || line.code.data[0] == '#') {
      continue;
    }
    if (line.indentation <= indentation && line.code.data[0] != ')' && line.code.data[0] != ']') {
      return;
    }
    end_at(function, *rest, count);
  }
}

/* The code of a decorated function begins at its first decorator. */
static void take_definition(struct source_function *function, struct record_bytes *rest,
                            struct line line, struct record_bytes name) {
  bool is_decorated = bytes_start_with(line.code, "@");
  struct record_bytes keyword = take_keyword(&line.code);
  while (is_decorated && keyword.size == 0 && rest->size > 0 && function->line_count < MAX_LINES) {
    line = take_line(rest);
    keyword = take_keyword(&line.code);
    end_at(function, *rest, function->line_count + 1);
  }
  struct record_bytes word = take_word(&line.code);
  function->is_there = keyword.size > 0 && bytes_are_equal(word, name);
  if (function->is_there && bytes_equal(keyword, "def")) {
    take_body(function, rest, line.indentation);
  }
}

struct source_function source_function_find(struct source_text *text, uint32_t first_line,
                                            struct record_bytes name) {
  struct record_bytes whole = {text->data != NULL ? text->data : "", text->size};
  if (bytes_equal(name, SOURCE_FUNCTION_MODULE) ||
      bytes_start_with(name, RECORD_NAME_TEMPLATE_PREFIX)) {
    return (struct source_function){.is_there = true};
  }
  name = bytes_last_part(name, ".");
  size_t lines_before = first_line > 0 ? first_line - 1 : 0;
  struct record_bytes rest = bytes_from(whole, source_text_find_line(text, lines_before));
  struct source_function function = {.text = rest};
  struct line line = take_line(&rest);
  end_at(&function, rest, 1);
  if (bytes_equal(name, "<lambda>")) {
    function.is_there = bytes_contain(line.code, "lambda");
  } else if (bytes_start_with(name, "<") || bytes_equal(name, "__annotate__")) {
    function.is_there = line.code.size > 0;
  } else {
    take_definition(&function, &rest, line, name);
  }
  function.needs_more_text = text->data == NULL || (text->is_partial && rest.size == 0);
  return function;
}
