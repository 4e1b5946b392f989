#include "profiler/secrets/shapes.h"

#include "profiler/secrets/value.h"

#define KEY_FENCE "-----"
#define KEY_PUNCTUATION "+/=-"
#define KEY_LAYOUT " \t\r\n\"'\\,:#"

enum {
  LEAST_RANDOM_RUN = 16,
  LEAST_KEY_LINE = 40,
  LEAST_KEY_RUN = 4,
  LONGEST_URL_PASSWORD = 8 * SCAN_REACH_BYTES,
};

/* The end of a word of any length. */
static size_t skip_long_word(const struct scan *scan, size_t position, const char *punctuation) {
  size_t end = scan_skip_word(scan, position, punctuation);
  while (end - position == SCAN_REACH_BYTES) {
    position = end;
    end = scan_skip_word(scan, position, punctuation);
  }
  return end;
}

/* Tells a token from words that are joined by dashes. */
static bool is_random(const struct scan *scan, struct span word) {
  size_t run_size = 0;
  for (size_t i = word.start; i < word.end; i++) {
    run_size = scan_is_alphanumeric(scan_at(scan, i)) ? run_size + 1 : 0;
    if (run_size == LEAST_RANDOM_RUN || scan_is_digit(scan_at(scan, i))) {
      return true;
    }
  }
  return false;
}

static bool begins_word(const struct scan *scan, size_t position) {
  return !scan_is_alphanumeric(scan_at(scan, position - 1)) || scan_at(scan, position - 2) == '\\';
}

void shapes_mask_token(struct scan *scan, const struct secret_rule *rule, size_t position) {
  if (!scan_has(scan, position, rule->anchor) || !begins_word(scan, position)) {
    return;
  }
  size_t start = position + strlen(rule->anchor);
  struct span body = {start, scan_skip_word(scan, start, rule->detail)};
  if (body.end - start >= rule->least_size && is_random(scan, body)) {
    scan_hide(scan, (struct span){start, skip_long_word(scan, start, rule->detail)});
  }
}

/* People leave `@` and `/` unescaped in passwords, so this is the last `@` before the path. */
static size_t find_password_end(const struct scan *scan, size_t start) {
  size_t end = start;
  for (size_t i = start;
       i - start < LONGEST_URL_PASSWORD && !scan_ends_line(scan, i) &&
       !scan_is_one_of(scan, i, end > start ? " \"'/?," : " \"'") && !scan_has(scan, i, "://");
       i++) {
    end = scan_at(scan, i) == '@' ? i : end;
  }
  return end;
}

void shapes_mask_url(struct scan *scan, const struct secret_rule *rule, size_t position) {
  size_t user = position + strlen(rule->anchor);
  size_t colon = scan_find(scan, user, ":/ \"'[");
  size_t at_sign = scan_find(scan, user, "@:/ \"'");
  if (scan_at(scan, at_sign) == '@') {
    value_mask(scan, (struct span){user, at_sign}, CERTAINTY_REMOTE);
  }
  size_t port_end = scan_skip(scan, colon + 1, "0123456789");
  bool is_port = port_end > colon + 1 && scan_is_one_of(scan, port_end, "/?,");
  if (scan_at(scan, colon) == ':' && !is_port) {
    value_mask(scan, (struct span){colon + 1, find_password_end(scan, colon + 1)}, CERTAINTY_SURE);
  }
}

static bool may_be_in_key(const struct scan *scan, size_t position) {
  return scan_is_alphanumeric(scan_at(scan, position)) ||
         scan_is_one_of(scan, position, KEY_PUNCTUATION KEY_LAYOUT);
}

/* The next run of base64 in `rest`, which it shortens. Quotes and escapes lie between the runs. */
static struct span take_run(const struct scan *scan, struct span *rest) {
  size_t start = rest->start;
  while (start < rest->end && scan_is_one_of(scan, start, KEY_LAYOUT)) {
    start += scan_at(scan, start) == '\\' ? 2 : 1;
  }
  size_t end = start;
  while (end < rest->end && !scan_is_one_of(scan, end, KEY_LAYOUT)) {
    end++;
  }
  rest->start = end;
  return (struct span){start, end};
}

/* Code that only mentions a fence has no long run beside it. */
static void mask_key_body(struct scan *scan, struct span body, bool is_fenced) {
  bool is_key = is_fenced;
  while (body.start < body.end) {
    struct span run = take_run(scan, &body);
    is_key |= run.end - run.start >= LEAST_KEY_LINE;
    if (is_key && run.end - run.start >= LEAST_KEY_RUN) {
      scan_hide(scan, run);
    }
  }
}

void shapes_mask_private_key(struct scan *scan, const struct secret_rule *rule, size_t position) {
  static const char title[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 ";
  size_t title_start = scan_skip_back(scan, position, title);
  size_t title_end = scan_skip(scan, position + strlen(rule->anchor), title);
  if (!scan_has(scan, title_end, KEY_FENCE)) {
    return;
  }
  if (scan_has(scan, title_start, "BEGIN")) {
    struct span body = {title_end + strlen(KEY_FENCE), title_end + strlen(KEY_FENCE)};
    while (may_be_in_key(scan, body.end) && !scan_has(scan, body.end, KEY_FENCE)) {
      body.end++;
    }
    mask_key_body(scan, body, scan_has(scan, body.end, KEY_FENCE "END"));
  } else if (scan_has(scan, title_start - strlen(KEY_FENCE), KEY_FENCE "END")) {
    struct span body = {title_start - strlen(KEY_FENCE), title_start - strlen(KEY_FENCE)};
    while (may_be_in_key(scan, body.start - 1) &&
           !scan_has(scan, body.start - strlen(KEY_FENCE), KEY_FENCE)) {
      body.start--;
    }
    mask_key_body(scan, body, false);
  }
}

/* Between the words of a command, be it arguments, a shell's text or a list in Python. */
static bool is_gap(const struct scan *scan, size_t position) {
  return scan_is_one_of(scan, position, " \"',") ||
         (position < scan->text.size && scan_at(scan, position) == '\0');
}

/* Where a word that begins with `word` stands in the rest of the command, or 0. */
static size_t find_word(const struct scan *scan, size_t position, struct record_bytes word) {
  const char *command_ends = "\n;|&)]";
  for (size_t limit = position + SCAN_REACH_BYTES;
       position < limit && position + word.size <= scan->text.size &&
       !scan_is_one_of(scan, position, command_ends);
       position++) {
    if (scan_at(scan, position) == '\0') { /* No shell reads separate arguments. */
      command_ends = "";
    }
    if (is_gap(scan, position - 1) &&
        memcmp(scan->text.data + position, word.data, word.size) == 0) {
      return position;
    }
  }
  return 0;
}

void shapes_mask_option(struct scan *scan, const struct secret_rule *rule, size_t position) {
  const char *option = rule->detail;
  if (!scan_has(scan, position, rule->anchor) || !begins_word(scan, position)) {
    return;
  }
  do { /* A subcommand may come before the option. */
    struct record_bytes word = {option, strcspn(option, " :")};
    position = find_word(scan, position, word);
    if (position == 0) {
      return;
    }
    position += word.size;
    option += word.size;
  } while (*option == ' ' && *++option != '\0');

  bool may_be_apart = strchr(" :", rule->detail[strlen(rule->detail) - 1]) != NULL;
  if (may_be_apart && scan_at(scan, position) == '\0') {
    position++;
  } else if (may_be_apart && scan_is_one_of(scan, position, SCAN_QUOTES) &&
             scan_at(scan, position + 1) == ',') {
    position = scan_skip(scan, position + 2, SCAN_BLANKS);
    if (!scan_is_one_of(scan, position, SCAN_QUOTES)) {
      return;
    }
  } else if (may_be_apart) {
    position = scan_skip(scan, position, SCAN_BLANKS);
  }
  if (*option == ':') {
    size_t colon = scan_find(scan, scan_skip(scan, position, SCAN_QUOTES), ": \"'");
    if (scan_at(scan, colon) == ':') {
      value_mask_bare(scan, colon + 1, VALUE_WORD_STOPS, CERTAINTY_SURE);
    }
  } else if (!scan_is_one_of(scan, position, SCAN_QUOTES) ||
             scan_is_alphanumeric(scan_at(scan, position + 1))) {
    value_mask_word(scan, position, CERTAINTY_SURE);
  }
}

void shapes_mask_last_argument(struct scan *scan, const struct secret_rule *rule, size_t position) {
  position += strlen(rule->anchor);
  bool needs_user = strcmp(rule->anchor, "login(") == 0;
  struct literal literal;
  size_t first_end = value_find_literal(scan, position, &literal)
                         ? literal.end
                         : scan_skip_word(scan, position, "_.");
  if (scan_at(scan, first_end) == ',') {
    position = scan_skip(scan, first_end + 1, SCAN_BLANKS);
  } else if (needs_user) {
    return;
  }
  if (value_find_literal(scan, position, &literal) && scan_at(scan, literal.end) == ')') {
    value_mask(scan, literal.contents, CERTAINTY_SURE);
  }
}
