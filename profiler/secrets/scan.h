/* One search of a text for secrets: the text, and the bytes that the rules have hidden so far.
 * Positions may lie beyond the text, where every byte reads as zero. */
#ifndef PROFPYTHON_SECRETS_SCAN_H
#define PROFPYTHON_SECRETS_SCAN_H

#include <stdbool.h>

#include "profiler/format/record.h"

#define SCAN_BLANKS " \t"
#define SCAN_QUOTES "\"'"

enum {
  /* A rule looks no further than this for what it may not hide, which keeps the search linear. */
  SCAN_REACH_BYTES = 256,
};

enum syntax {
  SYNTAX_PYTHON,
  SYNTAX_TEXT,     /* A shell's script, or a label. */
  SYNTAX_ARGUMENT, /* One argument of a command, whose spaces divide nothing. */
};

struct span {
  size_t start;
  size_t end;
};

/* What surrounds a position. */
struct quoting {
  size_t position;
  char quote; /* Of the string, '#' in a comment, or else 0. */
  bool is_triple;
};

struct scan {
  struct record_bytes text;
  size_t start; /* Of the part that has this syntax. */
  enum syntax syntax;
  struct quoting quoting;
  char *hidden; /* A flag for each byte, or NULL while none is hidden. The owner frees it. */
  bool has_failed;
};

static inline char scan_at(const struct scan *scan, size_t position) {
  return (char)(position < scan->text.size ? scan->text.data[position] : 0);
}

static inline bool scan_is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}

static inline bool scan_is_upper(char byte) {
  return byte >= 'A' && byte <= 'Z';
}

static inline bool scan_is_lower(char byte) {
  return byte >= 'a' && byte <= 'z';
}

static inline bool scan_is_alphanumeric(char byte) {
  return scan_is_lower(byte) || scan_is_upper(byte) || scan_is_digit(byte);
}

static inline char scan_to_lower(char byte) {
  return (char)(scan_is_upper(byte) ? byte - 'A' + 'a' : byte);
}

bool scan_is_one_of(const struct scan *scan, size_t position, const char *set);
bool scan_ends_line(const struct scan *scan, size_t position);
bool scan_has(const struct scan *scan, size_t position, const char *text);
bool scan_has_in_any_case(const struct scan *scan, size_t position, const char *text);

/* Whether the span is one of `words`, which are in lower case and stand between spaces. */
bool scan_is_listed(const struct scan *scan, struct span span, const char *words);

/* These three go no further than SCAN_REACH_BYTES. A word is letters, digits and `punctuation`. */
size_t scan_skip(const struct scan *scan, size_t position, const char *set);
size_t scan_skip_back(const struct scan *scan, size_t position, const char *set);
size_t scan_skip_word(const struct scan *scan, size_t position, const char *punctuation);

/* The first of `stops` or the end of the line, within SCAN_REACH_BYTES. */
size_t scan_find(const struct scan *scan, size_t position, const char *stops);

/* Reads on from the last position that was asked about, so positions should not decrease. */
struct quoting scan_quoting(struct scan *scan, size_t position);

void scan_hide(struct scan *scan, struct span span);

#endif
