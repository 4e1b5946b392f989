#include "profiler/project/toml.h"

#include <ctype.h>
#include <stdlib.h>
#include <utf8proc.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define QUOTED_DOT '\1' /* Stands for a dot inside one part of a key. */

enum {
  TEXT_SIZE = 4096, /* Longer keys and strings are cut. */
  MAX_DEPTH = 64,
  MAX_UTF8_BYTES = 4,
  HEXADECIMAL = 16,
};

struct text {
  char data[TEXT_SIZE];
  size_t size;
};

/* An array or an inline table that has begun. */
struct nesting {
  char end;
  size_t key_size;
};

struct parser {
  const char *next;
  const char *end;
  const char *error;
  struct text key; /* The whole path, with a dot after each part. */
  struct text string;
  struct nesting nestings[MAX_DEPTH];
  size_t depth;
  const char *table;
  toml_visitor *visit;
  void *context;
};

static void append(struct text *text, char character) {
  if (text->size + 1 < TEXT_SIZE) {
    text->data[text->size++] = character;
  }
  text->data[text->size] = '\0';
}

static bool fail(struct parser *parser, const char *reason) {
  parser->error = reason;
  return false;
}

static bool is_at(const struct parser *parser, const char *text) {
  size_t size = strlen(text);
  return (size_t)(parser->end - parser->next) >= size && memcmp(parser->next, text, size) == 0;
}

static bool take(struct parser *parser, const char *text) {
  bool is_there = is_at(parser, text);
  parser->next += is_there ? strlen(text) : 0;
  return is_there;
}

static bool is_at_one_of(const struct parser *parser, const char *characters) {
  return parser->next < parser->end && *parser->next != '\0' &&
         strchr(characters, *parser->next) != NULL;
}

static void skip_any_of(struct parser *parser, const char *characters) {
  while (is_at_one_of(parser, characters)) {
    parser->next++;
  }
}

static void skip_until(struct parser *parser, const char *characters) {
  while (parser->next < parser->end && !is_at_one_of(parser, characters)) {
    parser->next++;
  }
}

static void skip_space_and_comments(struct parser *parser) {
  skip_any_of(parser, " \t\r\n");
  while (take(parser, "#")) {
    skip_until(parser, "\r\n");
    skip_any_of(parser, " \t\r\n");
  }
}

static bool take_code_point(struct parser *parser, int digit_count) {
  char digits[sizeof("0010FFFF")] = "";
  for (int i = 0; i < digit_count; i++) {
    if (!is_at_one_of(parser, "0123456789abcdefABCDEF")) {
      return fail(parser, "a Unicode escape is incomplete");
    }
    digits[i] = *parser->next++;
  }
  utf8proc_uint8_t bytes[MAX_UTF8_BYTES];
  utf8proc_ssize_t size =
      utf8proc_encode_char((utf8proc_int32_t)strtoul(digits, NULL, HEXADECIMAL), bytes);
  for (utf8proc_ssize_t i = 0; i < size; i++) {
    append(&parser->string, (char)bytes[i]);
  }
  return true;
}

/* Takes what follows a backslash. \e and \x are from TOML 1.1. */
static bool take_escape(struct parser *parser, bool is_multiline) {
  static const char letters[] = "btnfre\"\\";
  static const char meanings[] = "\b\t\n\f\r\x1b\"\\";
  static const char number_letters[] = "xuU"; /* Before 2, 4 and 8 digits. */
  if (is_at_one_of(parser, letters)) {
    append(&parser->string, meanings[strchr(letters, *parser->next++) - letters]);
    return true;
  }
  if (is_at_one_of(parser, number_letters)) {
    return take_code_point(parser, 2 << (strchr(number_letters, *parser->next++) - number_letters));
  }
  if (!is_multiline || !is_at_one_of(parser, " \t\r\n")) {
    return fail(parser, "a backslash begins no escape; write paths with / or in 'single quotes'");
  }
  skip_any_of(parser, " \t\r\n");
  return true;
}

static bool take_string(struct parser *parser) {
  bool has_escapes = is_at(parser, "\"");
  const char *quotes = has_escapes ? "\"\"\"\"" : "''''";
  const char *three = quotes + 1;
  bool is_multiline = is_at(parser, three);
  const char *delimiter = is_multiline ? three : three + 2;
  parser->string.size = 0;
  parser->string.data[0] = '\0';
  take(parser, delimiter);
  if (is_multiline && !take(parser, "\r\n")) {
    take(parser, "\n");
  }
  /* Quotes just before the closing three are part of the string. */
  while ((is_multiline && is_at(parser, quotes)) || !take(parser, delimiter)) {
    if (parser->next == parser->end || (!is_multiline && is_at(parser, "\n"))) {
      return fail(parser, "a string has no end");
    }
    if (!has_escapes || !take(parser, "\\")) {
      append(&parser->string, *parser->next++);
    } else if (!take_escape(parser, is_multiline)) {
      return false;
    }
  }
  return true;
}

static bool is_at_bare_key(const struct parser *parser) {
  return parser->next < parser->end &&
         (isalnum((unsigned char)*parser->next) || is_at_one_of(parser, "_-"));
}

static bool take_key_part(struct parser *parser) {
  if (is_at_bare_key(parser)) {
    while (is_at_bare_key(parser)) {
      append(&parser->key, *parser->next++);
    }
    return true;
  }
  if (!is_at_one_of(parser, "\"'")) {
    return fail(parser, "a key is expected");
  }
  if (!take_string(parser)) {
    return false;
  }
  for (const char *next = parser->string.data; *next != '\0'; next++) {
    append(&parser->key, (char)(*next == '.' ? QUOTED_DOT : *next));
  }
  return true;
}

/* Puts a dotted key after the first `prefix_size` bytes of the path, and takes `terminator`. */
static bool take_key(struct parser *parser, size_t prefix_size, const char *terminator) {
  parser->key.size = prefix_size;
  do {
    skip_any_of(parser, " \t");
    if (!take_key_part(parser)) {
      return false;
    }
    append(&parser->key, '.');
    skip_any_of(parser, " \t");
  } while (take(parser, "."));
  return take(parser, terminator) ||
         fail(parser, terminator[0] == '=' ? "= is expected after a key" : "] is expected");
}

static bool give_value(struct parser *parser, const char *text) {
  struct text *key = &parser->key;
  size_t size = strlen(parser->table);
  if (key->size <= size + 1 || memcmp(key->data, parser->table, size) != 0 ||
      key->data[size] != '.') {
    return true;
  }
  key->data[key->size - 1] = '\0';
  parser->error = parser->visit(parser->context, key->data + size + 1, text);
  key->data[key->size - 1] = '.';
  return parser->error == NULL;
}

/* Takes a plain value, or the start of an array or an inline table. */
static bool begin_value(struct parser *parser) {
  skip_any_of(parser, " \t");
  if (is_at_one_of(parser, "\"'")) {
    return take_string(parser) && give_value(parser, parser->string.data);
  }
  if (is_at_one_of(parser, "[{")) {
    if (parser->depth == MAX_DEPTH) {
      return fail(parser, "values are nested too deeply");
    }
    parser->nestings[parser->depth++] =
        (struct nesting){*parser->next++ == '[' ? ']' : '}', parser->key.size};
    return true;
  }
  const char *start = parser->next;
  skip_until(parser, ",]}#\r\n");
  return parser->next > start ? give_value(parser, NULL) : fail(parser, "a value is expected");
}

static bool take_value(struct parser *parser) {
  bool is_first = true; /* In its array or table, where no comma comes before it. */
  bool is_valid = begin_value(parser);
  while (is_valid && parser->depth > 0) {
    struct nesting nesting = parser->nestings[parser->depth - 1];
    size_t depth = parser->depth;
    skip_space_and_comments(parser);
    bool is_separated = is_first || take(parser, ",");
    skip_space_and_comments(parser);
    parser->key.size = nesting.key_size;
    if (take(parser, (const char[]){nesting.end, '\0'})) {
      parser->depth--;
    } else if (!is_separated) {
      return fail(parser, "a comma or a closing bracket is expected");
    } else {
      is_valid =
          (nesting.end == ']' || take_key(parser, nesting.key_size, "=")) && begin_value(parser);
    }
    is_first = parser->depth > depth;
  }
  return is_valid;
}

static bool take_document(struct parser *parser) {
  size_t table_size = 0;
  take(parser, BYTE_ORDER_MARK);
  for (skip_space_and_comments(parser); parser->next < parser->end;
       skip_space_and_comments(parser)) {
    if (take(parser, "[")) {
      if (!take_key(parser, 0, take(parser, "[") ? "]]" : "]")) {
        return false;
      }
      table_size = parser->key.size;
    } else if (!take_key(parser, table_size, "=") || !take_value(parser)) {
      return false;
    }
  }
  return true;
}

struct toml_error toml_visit(struct record_bytes document, const char *table, toml_visitor *visit,
                             void *context) {
  struct parser parser = {
      .next = document.data,
      .end = document.data + document.size,
      .table = table,
      .visit = visit,
      .context = context,
  };
  if (take_document(&parser)) {
    return (struct toml_error){0};
  }
  struct toml_error error = {.reason = parser.error, .line = 1};
  for (const char *next = document.data; next < parser.next; next++) {
    error.line += *next == '\n' ? 1 : 0;
  }
  return error;
}
