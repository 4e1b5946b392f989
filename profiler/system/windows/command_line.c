#include "profiler/system/windows/command_line.h"

#include <stdbool.h>
#include <wchar.h>

#define BLANKS L" \t"

struct word {
  wchar_t *next;
  size_t room;
};

static void add(struct word *word, wchar_t character, size_t count) {
  for (; count > 0 && word->room > 1; count--, word->room--) {
    *word->next++ = character;
  }
}

const wchar_t *command_line_take(const wchar_t *line, wchar_t *word, size_t capacity) {
  struct word copy = {.room = capacity};
  copy.next = word;
  bool is_quoted = false;
  line += wcsspn(line, BLANKS);
  while (*line != L'\0' && (is_quoted || wcschr(BLANKS, *line) == NULL)) {
    /* Backslashes are special only before a quote. */
    size_t slash_count = wcsspn(line, L"\\");
    bool has_quote = line[slash_count] == L'"';
    add(&copy, L'\\', has_quote ? slash_count / 2 : slash_count);
    line += slash_count;
    if (has_quote && slash_count % 2 == 0 && !(is_quoted && line[1] == L'"')) {
      is_quoted = !is_quoted;
      line++;
    } else if (has_quote || slash_count == 0) {
      add(&copy, *line, 1);
      line += has_quote && slash_count % 2 == 0 ? 2 : 1;
    }
  }
  if (capacity > 0) {
    *copy.next = L'\0';
  }
  return line + wcsspn(line, BLANKS);
}
