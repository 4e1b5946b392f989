#include "profiler/aggregator/source/source_encoding.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "profiler/model/bytes.h"

enum {
  DECLARING_LINES = 2,
  LINE_SIZE = 1024,
};

/* Python's names that the system spells otherwise. `*` stands for any rest, such as Emacs's
 * `-unix`. */
static const struct {
  const char *python;
  const char *system;
} aliases[] = {
    {"utf8", "utf-8"},
    {"utf-8-*", "utf-8"},
    {"latin", "latin1"},
    {"latin-1", "latin1"},
    {"latin-1-*", "latin1"},
    {"iso-latin-1*", "latin1"},
    {"iso-8859-1-*", "latin1"},
    {"mac-roman", "macintosh"},
    {"macroman", "macintosh"},
    {"iso2022-jp", "iso-2022-jp"},
    {"iso2022-kr", "iso-2022-kr"},
    /* The system's Shift JIS has a yen sign where Python's has the backslash. */
    {"shift-jis", "cp932"},
    {"shiftjis", "cp932"},
    {"sjis", "cp932"},
    {"s-jis", "cp932"},
};

static void respell(char name[SOURCE_ENCODING_NAME_SIZE]) {
  for (char *letter = name; *letter != '\0'; letter++) {
    *letter = (char)(*letter == '_' ? '-' : tolower((unsigned char)*letter));
  }
  for (size_t i = 0; i < sizeof(aliases) / sizeof(aliases[0]); i++) {
    size_t length = strcspn(aliases[i].python, "*");
    if (strncmp(name, aliases[i].python, length) == 0 &&
        (name[length] == '\0' || aliases[i].python[length] == '*')) {
      (void)snprintf(name, SOURCE_ENCODING_NAME_SIZE, "%s", aliases[i].system);
    }
  }
}

bool source_encoding_find(const char *data, size_t size, char name[SOURCE_ENCODING_NAME_SIZE]) {
  struct record_bytes rest = {data, size};
  for (unsigned number = 0; number < DECLARING_LINES && rest.size > 0; number++) {
    struct record_bytes text = bytes_take_part(&rest, "\r\n");
    if (rest.size > 0 && rest.data[-1] == '\r' && rest.data[0] == '\n') {
      rest = bytes_from(rest, 1);
    }
    char line[LINE_SIZE];
    (void)snprintf(line, sizeof(line), "%.*s", (int)text.size, text.data);
    const char *comment = line + strspn(line, " \t\f");
    if (*comment != '#' && *comment != '\0') {
      return false;
    }
    for (const char *at = comment; (at = strstr(at, "coding")) != NULL; at++) {
      if (sscanf(at, "coding%*1[:=] %47[-_.a-zA-Z0-9]", name) == 1) {
        respell(name);
        return strcmp(name, "utf-8") != 0;
      }
    }
  }
  return false;
}
