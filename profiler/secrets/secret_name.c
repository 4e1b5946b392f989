#include "profiler/secrets/secret_name.h"

#define JOINERS "_-"
#define DIGITS "0123456789"

struct span secret_name_around(const struct scan *scan, size_t position) {
  size_t start = position;
  while (position - start < SCAN_REACH_BYTES && (scan_is_alphanumeric(scan_at(scan, start - 1)) ||
                                                 scan_is_one_of(scan, start - 1, JOINERS))) {
    start--;
  }
  bool follows_escape = start < position && scan_has(scan, start - 1, "\\n");
  return (struct span){start + follows_escape, scan_skip_word(scan, position, JOINERS)};
}

static bool divides_words(const struct scan *scan, size_t position) {
  char before = scan_at(scan, position - 1);
  char after = scan_at(scan, position);
  if (scan_is_upper(before)) {
    return !scan_is_lower(after) &&
           (!scan_is_upper(after) || scan_is_lower(scan_at(scan, position + 1)));
  }
  return !scan_is_lower(before) || !scan_is_lower(after);
}

static struct span word_before(const struct scan *scan, struct span name, size_t position) {
  size_t end = scan_skip_back(scan, position, JOINERS DIGITS);
  if (end <= name.start) {
    return (struct span){0};
  }
  size_t start = end - 1;
  while (start > name.start && !divides_words(scan, start)) {
    start--;
  }
  return (struct span){start, end};
}

static enum certainty at_most(enum certainty certainty, enum certainty limit) {
  return certainty < limit ? certainty : limit;
}

/* "key" means little until the word before it says of what. */
static enum certainty judge_key(const struct scan *scan, struct span before) {
  if (scan_is_listed(scan, before, secret_words_before_key)) {
    return CERTAINTY_SURE;
  }
  return before.start < before.end ? CERTAINTY_POSSIBLE : CERTAINTY_REMOTE;
}

enum certainty secret_name_judge(const struct scan *scan, struct span name,
                                 const struct secret_rule *rule, size_t position) {
  size_t end = position + strcspn(rule->anchor, " =\"'");
  bool is_plural = scan_is_one_of(scan, end, "sS") && divides_words(scan, end + 1);
  if (!is_plural && !divides_words(scan, end)) {
    return CERTAINTY_NONE;
  }
  struct span before = word_before(scan, name, position);
  bool is_sure = rule->certainty == CERTAINTY_SURE;
  enum certainty certainty =
      strcmp(rule->anchor, "key") == 0 ? judge_key(scan, before) : rule->certainty;
  /* "PGPASSWORD" and "dbpass" run their words together, but so do "bypass" and "monkey". */
  if (position > name.start && !divides_words(scan, position) && certainty != CERTAINTY_SURE &&
      end - position <= strlen("pass") &&
      !scan_is_listed(scan, before, " access admin api auth db pg require root ssh user ")) {
    certainty = at_most(certainty, CERTAINTY_POSSIBLE);
  } else if (scan_is_listed(scan, before,
                            is_sure ? " ask no use " : secret_words_harmless_before)) {
    return CERTAINTY_NONE;
  }
  if (scan_skip(scan, end + is_plural, JOINERS DIGITS) >= name.end) {
    return is_plural && certainty != CERTAINTY_SURE ? at_most(certainty, CERTAINTY_POSSIBLE)
                                                    : certainty;
  }
  if (scan_is_listed(scan, word_before(scan, name, name.end), secret_words_harmless_after)) {
    return CERTAINTY_NONE;
  }
  return certainty == CERTAINTY_SURE ? CERTAINTY_LIKELY : (enum certainty)(certainty - 1);
}
