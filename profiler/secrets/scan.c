#include "profiler/secrets/scan.h"

#include <stdlib.h>

enum {
  TRIPLE_QUOTE_SIZE = 3,
  LONGEST_LISTED_WORD = 16,
};

bool scan_is_one_of(const struct scan *scan, size_t position, const char *set) {
  char byte = scan_at(scan, position);
  return byte != '\0' && strchr(set, byte) != NULL;
}

bool scan_ends_line(const struct scan *scan, size_t position) {
  char byte = scan_at(scan, position);
  return byte == '\0' || byte == '\n' || byte == '\r';
}

bool scan_has(const struct scan *scan, size_t position, const char *text) {
  while (*text != '\0' && scan_at(scan, position++) == *text) {
    text++;
  }
  return *text == '\0';
}

bool scan_has_in_any_case(const struct scan *scan, size_t position, const char *text) {
  while (*text != '\0' && scan_to_lower(scan_at(scan, position++)) == scan_to_lower(*text)) {
    text++;
  }
  return *text == '\0';
}

bool scan_is_listed(const struct scan *scan, struct span span, const char *words) {
  char word[LONGEST_LISTED_WORD + sizeof("  ")] = " ";
  size_t size = span.end - span.start;
  if (size == 0 || size > LONGEST_LISTED_WORD) {
    return false;
  }
  for (size_t i = 0; i < size; i++) {
    word[i + 1] = scan_to_lower(scan_at(scan, span.start + i));
  }
  word[size + 1] = ' ';
  return strstr(words, word) != NULL;
}

size_t scan_skip(const struct scan *scan, size_t position, const char *set) {
  size_t limit = position + SCAN_REACH_BYTES;
  while (position < limit && scan_is_one_of(scan, position, set)) {
    position++;
  }
  return position;
}

size_t scan_skip_back(const struct scan *scan, size_t position, const char *set) {
  size_t start = position;
  while (position - start < SCAN_REACH_BYTES && scan_is_one_of(scan, start - 1, set)) {
    start--;
  }
  return start;
}

size_t scan_skip_word(const struct scan *scan, size_t position, const char *punctuation) {
  size_t limit = position + SCAN_REACH_BYTES;
  while (position < limit && (scan_is_alphanumeric(scan_at(scan, position)) ||
                              scan_is_one_of(scan, position, punctuation))) {
    position++;
  }
  return position;
}

size_t scan_find(const struct scan *scan, size_t position, const char *stops) {
  size_t limit = position + SCAN_REACH_BYTES;
  while (position < limit && !scan_ends_line(scan, position) &&
         !scan_is_one_of(scan, position, stops)) {
    position++;
  }
  return position;
}

static bool is_triple_quote(const struct scan *scan, size_t position) {
  char quote = scan_at(scan, position);
  return scan_at(scan, position + 1) == quote && scan_at(scan, position + 2) == quote;
}

/* A block of lines may begin inside a string, so a triple quote counts as an opening one only where
 * a value is due. That leaves docstrings to be read as code, which spares their prose. */
static bool opens_value(const struct scan *scan, size_t position) {
  position = scan_skip_back(scan, position, "rbfRBF");
  position = scan_skip_back(scan, position, SCAN_BLANKS);
  if (scan_at(scan, position - 1) == '\n') {
    return scan_is_one_of(scan, position - 2, "(,");
  }
  return scan_is_one_of(scan, position - 1, "=(,[+") ||
         scan_has(scan, position - strlen("return"), "return");
}

/* Returns how many bytes it took. */
static size_t follow_quote(const struct scan *scan, struct quoting *state) {
  char quote = scan_at(scan, state->position);
  bool is_triple = is_triple_quote(scan, state->position);
  if (state->quote == '\0') {
    state->is_triple = is_triple && opens_value(scan, state->position);
    state->quote = (char)(!is_triple || state->is_triple ? quote : 0);
    return is_triple ? TRIPLE_QUOTE_SIZE : 1;
  }
  size_t size = 1;
  if (state->quote == quote && (is_triple || !state->is_triple)) {
    size = state->is_triple ? TRIPLE_QUOTE_SIZE : 1;
    *state = (struct quoting){.position = state->position};
  }
  return size;
}

struct quoting scan_quoting(struct scan *scan, size_t position) {
  static const bool matters[UINT8_MAX + 1] = {
      ['"'] = true, ['\''] = true, ['#'] = true, ['\\'] = true, ['\n'] = true};
  struct quoting state = scan->quoting;
  while (state.position < position) {
    char byte = scan->text.data[state.position];
    size_t size = 1;
    if (!matters[(uint8_t)byte]) {
      state.position++;
      continue;
    }
    if (byte == '\n') {
      state.quote = (char)(state.is_triple ? state.quote : 0);
    } else if (byte == '\\') {
      size += state.quote != '#';
    } else if (byte != '#') {
      size = follow_quote(scan, &state);
    } else if (state.quote == '\0' && scan->syntax == SYNTAX_PYTHON) {
      state.quote = '#';
    }
    state.position += size;
  }
  scan->quoting = state;
  return state;
}

void scan_hide(struct scan *scan, struct span span) {
  span.end = span.end < scan->text.size ? span.end : scan->text.size;
  if (span.start >= span.end || scan->has_failed) {
    return;
  }
  if (scan->hidden == NULL) {
    scan->hidden = calloc(scan->text.size, 1);
  }
  scan->has_failed = scan->hidden == NULL;
  for (size_t i = span.start; i < span.end && !scan->has_failed; i++) {
    scan->hidden[i] = (char)!scan_ends_line(scan, i);
  }
}
