#include "profiler/aggregator/source/source_encoding.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
  DECLARING_LINES = 2,
  LINE_SIZE = 1024,
};

/* Python's spellings that the system does not share. */
static const struct {
  const char *python;
  const char *system;
} aliases[] = {
    {"latin", "iso-8859-1"},
    {"iso-latin-1", "iso-8859-1"},
    {"mac-roman", "macintosh"},
    {"macroman", "macintosh"},
    /* The system's Shift JIS has a yen sign where Python's has the backslash. */
    {"shift-jis", "cp932"},
    {"shiftjis", "cp932"},
    {"sjis", "cp932"},
    {"s-jis", "cp932"},
    {"iso2022-jp", "iso-2022-jp"},
    {"iso2022-kr", "iso-2022-kr"},
};

/* Emacs adds endings such as `-unix`, and Python passes over them. */
static bool is_variant_of(const char *name, const char *base) {
  size_t length = strlen(base);
  return strncmp(name, base, length) == 0 && (name[length] == '\0' || name[length] == '-');
}

static void respell(char name[SOURCE_ENCODING_NAME_SIZE]) {
  static const char latin[] = "latin-";
  if (is_variant_of(name, "latin-1") || is_variant_of(name, "iso-8859-1")) {
    (void)snprintf(name, SOURCE_ENCODING_NAME_SIZE, "iso-8859-1");
  } else if (strncmp(name, latin, strlen(latin)) == 0) {
    memmove(name + strlen(latin) - 1, name + strlen(latin), strlen(name) - strlen(latin) + 1);
  }
  for (size_t i = 0; i < sizeof(aliases) / sizeof(aliases[0]); i++) {
    if (strcmp(name, aliases[i].python) == 0) {
      (void)snprintf(name, SOURCE_ENCODING_NAME_SIZE, "%s", aliases[i].system);
    }
  }
}

static bool copy_name(const char *text, char name[SOURCE_ENCODING_NAME_SIZE]) {
  size_t length = 0;
  for (; length + 1 < SOURCE_ENCODING_NAME_SIZE; length++) {
    int letter = text[length] == '_' ? '-' : tolower((unsigned char)text[length]);
    if (!isalnum(letter) && letter != '-' && letter != '.') {
      break;
    }
    name[length] = (char)letter;
  }
  name[length] = '\0';
  return length > 0;
}

static bool find_in_comment(const char *comment, char name[SOURCE_ENCODING_NAME_SIZE]) {
  static const char keyword[] = "coding";
  for (const char *at = strstr(comment, keyword); at != NULL; at = strstr(at + 1, keyword)) {
    const char *sign = at + strlen(keyword);
    if ((*sign == ':' || *sign == '=') && copy_name(sign + 1 + strspn(sign + 1, " \t"), name)) {
      return true;
    }
  }
  return false;
}

/* Copies as much of the line at `position` as fits. Returns the position of the next. */
static size_t take_line(const char *data, size_t size, size_t position, char line[LINE_SIZE]) {
  size_t length = 0;
  for (; position < size && data[position] != '\n' && data[position] != '\r'; position++) {
    if (length + 1 < LINE_SIZE) {
      line[length++] = data[position];
    }
  }
  line[length] = '\0';
  bool is_crlf = position + 1 < size && data[position] == '\r' && data[position + 1] == '\n';
  return position + (is_crlf ? 2 : 1);
}

bool source_encoding_find(const char *data, size_t size, char name[SOURCE_ENCODING_NAME_SIZE]) {
  size_t position = 0;
  for (unsigned number = 0; number < DECLARING_LINES; number++) {
    char line[LINE_SIZE];
    position = take_line(data, size, position, line);
    const char *start = line + strspn(line, " \t\f");
    if (*start != '#' && *start != '\0') {
      return false;
    }
    if (find_in_comment(start, name)) {
      respell(name);
      return !is_variant_of(name, "utf-8") && strcmp(name, "utf8") != 0;
    }
  }
  return false;
}
