#include "profiler/secrets/value.h"

enum {
  LONGEST_PREFIX = 2,
  LEAST_LIKELY_SIZE = 3,
  LEAST_POSSIBLE_SIZE = 8,
  LEAST_REMOTE_SIZE = 16,
  /* So many letters of both cases are as telling as digits among them. */
  LEAST_LETTERS_SIZE = 24,
};

bool value_find_literal(const struct scan *scan, size_t position, struct literal *literal) {
  size_t start = scan_skip(scan, position, "rbfuRBFU");
  if (start - position > LONGEST_PREFIX) {
    return false;
  }
  bool is_escaped = scan_at(scan, start) == '\\'; /* As in JSON inside a string. */
  if (!scan_is_one_of(scan, start + is_escaped, SCAN_QUOTES)) {
    return false;
  }
  char quote = scan_at(scan, start + is_escaped);
  char closer[] = {quote, quote, quote, '\0'};
  bool is_triple = scan_has(scan, start, closer);
  if (!is_triple) {
    closer[0] = scan_at(scan, start);
    closer[1 + is_escaped] = '\0';
  }
  start += strlen(closer);
  size_t end = start;
  while (scan_at(scan, end) != '\0' && (is_triple || !scan_ends_line(scan, end)) &&
         !scan_has(scan, end, closer)) {
    end += scan_at(scan, end) == '\\' && scan_at(scan, end + 1) != '\0' ? 2 : 1;
  }
  *literal =
      (struct literal){{start, end}, end + (scan_has(scan, end, closer) ? strlen(closer) : 0)};
  return true;
}

static bool is_variable(const struct scan *scan, struct span value) {
  size_t name_end = scan_skip(scan, value.start + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
  return scan_is_one_of(scan, value.start + 1, "{(") || name_end >= value.end;
}

static bool is_placeholder(const struct scan *scan, struct span value) {
  char last = scan_at(scan, value.end - 1);
  switch (scan_at(scan, value.start)) {
    case '$':
      return is_variable(scan, value);
    case '%':
      return scan_at(scan, value.start + 1) == '(' || last == '%' ||
             (scan_is_one_of(scan, value.start + 1, "srd") &&
              !scan_is_alphanumeric(scan_at(scan, value.start + 2)));
    case '{':
      return !scan_is_one_of(scan, value.start + 1, "\"'\n") &&
             scan_is_one_of(scan, value.end - 1, "}[(");
    case '<':
      return last == '>';
    case '[':
      return last == ']' && scan_skip_word(scan, value.start + 1, "_") == value.end - 1;
    default:
      return scan_is_listed(scan, value, " none null true false yes no on off ");
  }
}

struct makeup {
  bool has_digit;
  bool has_lower;
  bool has_upper;
  bool has_foreign;
  bool has_layout; /* As prose, a path or a template has. */
};

static struct makeup makeup_of(const struct scan *scan, struct span value) {
  struct makeup makeup = {0};
  for (size_t i = value.start; i < value.end && i - value.start < SCAN_REACH_BYTES; i++) {
    char byte = scan_at(scan, i);
    makeup.has_digit |= scan_is_digit(byte);
    makeup.has_lower |= scan_is_lower(byte);
    makeup.has_upper |= scan_is_upper(byte);
    makeup.has_foreign |= (uint8_t)byte > INT8_MAX;
    makeup.has_layout |= scan_is_one_of(scan, i, " .{\\");
  }
  return makeup;
}

static bool may_be_secret(const struct scan *scan, struct span value, enum certainty certainty) {
  if (value.start >= value.end || is_placeholder(scan, value)) {
    return false;
  }
  size_t size = value.end - value.start;
  struct makeup makeup = makeup_of(scan, value);
  bool has_letter = makeup.has_lower || makeup.has_upper || makeup.has_foreign;
  bool is_path = scan_at(scan, value.start) == '/' && !(makeup.has_digit && makeup.has_upper);
  bool looks_random = !makeup.has_layout && !is_path &&
                      ((has_letter && makeup.has_digit) ||
                       (makeup.has_lower && makeup.has_upper && size >= LEAST_LETTERS_SIZE));
  switch (certainty) {
    case CERTAINTY_SURE:
      return has_letter || makeup.has_digit;
    case CERTAINTY_LIKELY:
      return (has_letter || makeup.has_digit) && size >= LEAST_LIKELY_SIZE && !is_path;
    case CERTAINTY_POSSIBLE:
      return looks_random && size >= LEAST_POSSIBLE_SIZE;
    case CERTAINTY_REMOTE:
      return looks_random && size >= LEAST_REMOTE_SIZE;
    default:
      return false;
  }
}

/* The scheme of an Authorization header is no secret, and a placeholder may follow it. */
static size_t skip_scheme(const struct scan *scan, size_t position) {
  struct span word = {position, scan_skip_word(scan, position, "")};
  bool is_scheme = scan_at(scan, word.end) == ' ' &&
                   scan_is_listed(scan, word, " basic bearer digest token apikey ");
  return is_scheme ? word.end + 1 : position;
}

void value_mask(struct scan *scan, struct span value, enum certainty certainty) {
  value.start = skip_scheme(scan, value.start);
  if (may_be_secret(scan, value, certainty)) {
    scan_hide(scan, value);
  }
}

static size_t find_bare_end(const struct scan *scan, size_t position, const char *stops) {
  size_t end = scan_find(scan, position, stops);
  /* In a string, an escape ends the value. */
  for (size_t i = position; i < end && scan->syntax == SYNTAX_PYTHON; i++) {
    if (scan_at(scan, i) == '\\' && scan_is_one_of(scan, i + 1, "nr\"'\n")) {
      return i;
    }
  }
  return end;
}

void value_mask_bare(struct scan *scan, size_t position, const char *stops,
                     enum certainty certainty) {
  position = skip_scheme(scan, position);
  struct span value = {position, find_bare_end(scan, position, stops)};
  if (!may_be_secret(scan, value, certainty)) {
    return;
  }
  while (value.end - position == SCAN_REACH_BYTES) {
    position = value.end;
    value.end = find_bare_end(scan, position, stops);
  }
  if (*stops != '\0') { /* Punctuation at the end belongs to what surrounds the value. */
    value.end = scan_skip_back(scan, value.end, ")],. ");
  }
  scan_hide(scan, value);
}

bool value_mask_literals(struct scan *scan, size_t position, enum certainty certainty) {
  bool is_bracketed = scan_is_one_of(scan, position, "([");
  const char *gaps = is_bracketed ? " \t\r\n,+" : " \t+";
  if (is_bracketed) {
    position = scan_skip(scan, position + 1, gaps);
  }
  bool is_found = false;
  struct literal literal;
  while (value_find_literal(scan, position, &literal)) {
    is_found = true;
    value_mask(scan, literal.contents, certainty);
    position = scan_skip(scan, literal.end, gaps);
    if (is_bracketed && scan_at(scan, position) == '#') {
      position = scan_skip(scan, scan_find(scan, position, ""), gaps);
    } else if (scan_has(scan, position, "\\\n")) {
      position = scan_skip(scan, position + 2, gaps);
    }
    /* The next quote may close a string that holds all this. */
    if (scan->syntax != SYNTAX_PYTHON || scan->quoting.quote != '\0' || position == literal.end) {
      break;
    }
  }
  return is_found;
}

static bool follows(const struct scan *scan, size_t position, const char *text) {
  return scan_has(scan, scan_skip_back(scan, position, SCAN_BLANKS) - strlen(text), text);
}

void value_mask_expression(struct scan *scan, size_t position, enum certainty certainty,
                           bool ends_at_comma) {
  int depth = 0;
  bool is_lookup = false; /* Its first string is a name, and its second a default. */
  for (size_t limit = position + SCAN_REACH_BYTES; position < limit && depth >= 0; position++) {
    char byte = scan_at(scan, position);
    struct literal literal;
    if (byte == '\0' || byte == '#' ||
        (depth == 0 && (scan_is_one_of(scan, position, "\n;") || (byte == ',' && ends_at_comma)))) {
      return;
    }
    depth += scan_is_one_of(scan, position, "([{") - scan_is_one_of(scan, position, ")]}");
    if (scan_is_alphanumeric(scan_at(scan, position - 1)) ||
        !value_find_literal(scan, position, &literal)) {
      continue;
    }
    bool is_choice = follows(scan, position, " or") || follows(scan, position, " else");
    bool is_next = follows(scan, position, ",");
    bool is_result = depth == 0 ? is_choice || is_next : is_lookup && is_next;
    is_lookup = follows(scan, position, "get(") || follows(scan, position, "getenv(");
    if (!is_lookup && !follows(scan, position, "[") && scan_at(scan, literal.end) != ':') {
      value_mask(scan, literal.contents, is_result ? certainty : CERTAINTY_POSSIBLE);
    }
    position = literal.end - 1;
  }
}

void value_mask_word(struct scan *scan, size_t position, enum certainty certainty) {
  if (scan_at(scan, position - 1) == '\0') {
    value_mask_bare(scan, position, "", certainty);
  } else if (!value_mask_literals(scan, position, certainty)) {
    value_mask_bare(scan, position, VALUE_WORD_STOPS, certainty);
  }
}
