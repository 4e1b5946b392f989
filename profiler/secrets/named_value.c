#include "profiler/secrets/named_value.h"

#include "profiler/secrets/secret_name.h"
#include "profiler/secrets/value.h"

#define DEFAULT_KEYWORD "default="

enum {
  LEAST_NUMBER_SIZE = 4
};

struct named {
  struct span name;
  enum certainty certainty;
  bool is_option;
  bool is_quoted;
  char enclosing_quote; /* Of a string that goes on after the name, or 0. */
  bool is_code;         /* A word without quotes is then a variable, and no secret. */
};

static enum certainty unless_sure(enum certainty certainty) {
  return certainty == CERTAINTY_LIKELY ? CERTAINTY_POSSIBLE : certainty;
}

static bool is_upper_case(const struct scan *scan, struct span name) {
  while (name.start < name.end && !scan_is_lower(scan_at(scan, name.start))) {
    name.start++;
  }
  return name.start == name.end;
}

/* Whether nothing comes before the name in its line, string or comment, as in a header or in a line
 * of settings. */
static bool leads_line(const struct scan *scan, size_t position) {
  size_t before = scan_skip_back(scan, position, SCAN_BLANKS) - 1;
  return scan_ends_line(scan, before) || scan_is_one_of(scan, before, "\"'#{,") ||
         scan_has(scan, before - 1, "\\n");
}

/* Such as `read()`, `os.environ[` or `self.password`, or the name itself again. */
static bool is_expression(const struct scan *scan, struct span name, size_t position) {
  size_t end = scan_skip_word(scan, position, "_.");
  size_t size = name.end - name.start;
  bool repeats_name = end - position >= size &&
                      (end - position == size || scan_at(scan, end - size - 1) == '.') &&
                      memcmp(scan->text.data + end - size, scan->text.data + name.start, size) == 0;
  return (repeats_name && scan_is_one_of(scan, end, ",)")) ||
         (scan_is_one_of(scan, end, "([") &&
          (scan_is_one_of(scan, end + 1, "\"'\\)") || scan_has(scan, position, "next(")));
}

/* `PASSWORD=x command`, as a docstring may show it. */
static bool is_shell_variable(const struct scan *scan, struct span name, size_t position) {
  size_t end = scan_skip_word(scan, position, "_.");
  return position == name.end + 1 && is_upper_case(scan, name) &&
         !scan_is_one_of(scan, end, "([,)") && !scan_ends_line(scan, end);
}

static void mask_number(struct scan *scan, const struct named *named, size_t position) {
  struct span number = {position, scan_skip(scan, position, "0123456789")};
  if (named->certainty == CERTAINTY_SURE && number.end - position >= LEAST_NUMBER_SIZE) {
    scan_hide(scan, number);
  }
}

static void mask_bare(struct scan *scan, const struct named *named, size_t position) {
  struct span name = named->name;
  bool is_tight = scan_at(scan, name.end) == '=' && position == name.end + 1;
  if (is_tight && scan_is_one_of(scan, name.start - 1, "?&")) {
    value_mask_bare(scan, position, VALUE_WORD_STOPS "#",
                    named->certainty == CERTAINTY_REMOTE ? CERTAINTY_POSSIBLE : named->certainty);
  } else if (is_tight && scan->syntax == SYNTAX_ARGUMENT &&
             scan_skip_word(scan, scan->start, "_-.+") == name.end) {
    value_mask_bare(scan, position, "", named->certainty);
  } else if (named->is_quoted ||
             (named->is_code && !named->is_option && !is_shell_variable(scan, name, position))) {
    mask_number(scan, named, position);
  } else if (is_expression(scan, name, position)) {
    return;
  } else if (is_tight) {
    value_mask_bare(scan, position, VALUE_WORD_STOPS, named->certainty);
  } else {
    /* With spaces it may be prose, which has more words. */
    size_t word_end = scan_find(scan, position, VALUE_WORD_STOPS);
    bool is_setting = leads_line(scan, name.start) &&
                      (scan->quoting.quote != '#' || scan_ends_line(scan, word_end));
    bool is_header = scan_is_upper(scan_at(scan, name.start)) && scan_at(scan, name.end) == ':';
    bool is_clear = is_header || scan_at(scan, word_end) != ' ';
    if (is_setting) {
      value_mask_bare(scan, position, SCAN_QUOTES,
                      is_clear ? named->certainty : unless_sure(named->certainty));
    } else if (named->certainty >= CERTAINTY_LIKELY) {
      value_mask_bare(scan, position, VALUE_WORD_STOPS, CERTAINTY_POSSIBLE);
    }
  }
}

static void mask_assigned(struct scan *scan, const struct named *named, size_t position) {
  if (scan_at(scan, position - 1) != '=' || scan_at(scan, position - 2) == ' ' || named->is_code ||
      named->is_quoted) {
    bool may_wrap = named->is_quoted && leads_line(scan, named->name.start - 1);
    position = scan_skip(scan, position, may_wrap ? " \t\n" : SCAN_BLANKS);
  }
  if (scan_has(scan, position, "\\\n")) {
    position = scan_skip(scan, position + 2, SCAN_BLANKS);
  }
  if (scan_at(scan, position) != named->enclosing_quote &&
      !value_mask_literals(scan, position, named->certainty)) {
    mask_bare(scan, named, position);
  }
  if (named->is_code && named->certainty >= CERTAINTY_LIKELY && !named->is_option) {
    bool is_unpacking = scan_has(scan, named->name.end, " = ") &&
                        scan_has(scan, named->name.start - strlen(", "), ", ");
    value_mask_expression(scan, position, named->certainty, !is_unpacking);
  }
}

/* After the colon of `password: str = "x"`, finds the equals sign. 0 if there is none. */
static size_t find_annotated_value(const struct scan *scan, size_t position) {
  size_t end = scan_skip_word(scan, position, " _.|[]");
  return scan_at(scan, end) == '=' && scan_at(scan, end + 1) != '=' ? end + 1 : 0;
}

/* A pair that starts with such a name is a header and its value, and not two names of fields. */
static bool is_header_name(const struct scan *scan, struct span name) {
  return scan_is_upper(scan_at(scan, name.start)) &&
         (scan_find(scan, name.start, "-") < name.end ||
          scan_is_listed(scan, name, " authorization cookie "));
}

/* `["--password", "x"]`, `getenv("PASSWORD", "x")` or `add_argument("--password", default="x")`. */
static void mask_next_item(struct scan *scan, const struct named *named, size_t position) {
  position = scan_skip(scan, position, " \t\n");
  struct literal literal;
  if (value_find_literal(scan, position, &literal) &&
      scan_at(scan, literal.contents.start) != '-') {
    size_t before = scan_skip_back(scan, named->name.start - 1, " \t\n") - 1;
    bool is_pair = scan_at(scan, before) == '(' &&
                   scan_is_one_of(scan, scan_skip(scan, literal.end, " \t\n,"), ")");
    bool is_call = is_pair && scan_is_alphanumeric(scan_at(scan, before - 1));
    if (named->is_option || (is_call && named->certainty == CERTAINTY_SURE)) {
      value_mask(scan, literal.contents, named->certainty);
    } else if (is_pair) {
      bool is_variable = is_call && scan_is_upper(scan_at(scan, named->name.start));
      bool is_clear = is_variable || is_header_name(scan, named->name);
      value_mask(scan, literal.contents,
                 is_clear || named->certainty < CERTAINTY_LIKELY ? named->certainty
                                                                 : CERTAINTY_POSSIBLE);
    }
    return;
  }
  for (size_t limit = position + SCAN_REACH_BYTES;
       position < limit && !scan_is_one_of(scan, position, "()"); position++) {
    if (scan_has(scan, position, DEFAULT_KEYWORD)) {
      (void)value_mask_literals(scan, position + strlen(DEFAULT_KEYWORD), named->certainty);
      return;
    }
  }
}

static void mask_next_word(struct scan *scan, const struct named *named) {
  size_t position = named->name.end;
  position = scan_at(scan, position) == '\0' ? position + 1 : scan_skip(scan, position, " \t\\\n");
  char first = scan_at(scan, position);
  struct span word = {position, scan_skip_word(scan, position, "")};
  bool is_prose = scan->syntax == SYNTAX_PYTHON &&
                  scan_is_listed(scan, word, secret_words_of_prose) &&
                  scan_is_one_of(scan, word.end, " .,\n\"");
  if (!is_prose && position > named->name.end && first != '-' && first != named->enclosing_quote) {
    value_mask_word(scan, position, named->certainty);
  }
}

static void mask_after_sign(struct scan *scan, struct named *named, size_t sign) {
  if (scan_has(scan, sign, "==") || scan_has(scan, sign, "!=")) {
    size_t position = scan_skip(scan, sign + 2, SCAN_BLANKS);
    if (scan_at(scan, position) != named->enclosing_quote) {
      (void)value_mask_literals(scan, position, unless_sure(named->certainty));
    }
  } else if (scan_has(scan, sign, ":=") || scan_has(scan, sign, "=>")) {
    mask_assigned(scan, named, sign + 2);
  } else if (scan_at(scan, sign) == '=') {
    mask_assigned(scan, named, sign + 1);
  } else if (scan_at(scan, sign) == ':' && !scan_is_one_of(scan, sign + 1, ":/")) {
    size_t value = named->is_code ? find_annotated_value(scan, sign + 1) : 0;
    mask_assigned(scan, named, value != 0 ? value : sign + 1);
  } else if (scan_at(scan, sign) == ',' && named->is_quoted) {
    mask_next_item(scan, named, sign + 1);
  } else if (named->is_option && !named->is_quoted) {
    mask_next_word(scan, named);
  } else if (!named->is_code && !named->is_quoted && named->certainty == CERTAINTY_SURE &&
             scan_at(scan, sign) == '\'' && named->enclosing_quote == '"') {
    (void)value_mask_literals(scan, sign, named->certainty); /* SQL's PASSWORD 'x'. */
  }
}

void named_value_mask(struct scan *scan, const struct secret_rule *rule, size_t position) {
  struct span name = secret_name_around(scan, position);
  struct named named = {.name = name, .is_option = scan_at(scan, name.start) == '-'};
  size_t sign = name.end + (scan_at(scan, name.end) == '\\');
  named.is_quoted = scan_is_one_of(scan, sign, SCAN_QUOTES);
  char closing_quote = (char)(named.is_quoted ? scan_at(scan, sign) : 0);
  sign = named.is_quoted ? scan_skip(scan, sign + 1, "] \t") : scan_skip(scan, name.end, " \t");
  if (!named.is_option && !scan_is_one_of(scan, sign, named.is_quoted ? "=:,!" : "=:!'")) {
    return;
  }
  named.certainty = secret_name_judge(scan, name, rule, position);
  if (named.certainty == CERTAINTY_REMOTE && named.is_option) {
    named.certainty = CERTAINTY_POSSIBLE;
  }
  /* A quoted name is the whole string, or the end of a dotted one. */
  if (named.certainty == CERTAINTY_NONE ||
      (named.is_quoted && !scan_is_one_of(scan, name.start - 1, "\"'."))) {
    return;
  }
  struct quoting quoting = scan_quoting(scan, name.start);
  named.is_code = scan->syntax == SYNTAX_PYTHON && quoting.quote == '\0';
  if (quoting.quote != '#' && !quoting.is_triple &&
      (quoting.quote != closing_quote || scan_at(scan, name.end) == '\\')) {
    named.enclosing_quote = quoting.quote;
  }
  mask_after_sign(scan, &named, sign);
}
