/* The one table that says what a secret looks like, in command lines, labels and source alike. */
#ifndef PROFPYTHON_SECRETS_RULES_H
#define PROFPYTHON_SECRETS_RULES_H

#include "profiler/secrets/scan.h"

/* How sure a name makes it that its value is a secret. */
enum certainty {
  CERTAINTY_NONE,
  CERTAINTY_REMOTE,   /* Only a long value that mixes letters and digits is masked. */
  CERTAINTY_POSSIBLE, /* So is a shorter one. */
  CERTAINTY_LIKELY,   /* Any value but the very shortest is masked. */
  CERTAINTY_SURE,
};

struct secret_rule {
  /* The rule is tried wherever this stands, in either case. It has at least three bytes. */
  const char *anchor;
  void (*apply)(struct scan *scan, const struct secret_rule *rule, size_t position);
  enum certainty certainty; /* Of a name. */
  unsigned least_size;      /* Of a token, after its anchor. */
  const char *detail;       /* The punctuation that a token may hold, or a command's option. */
};

extern const struct secret_rule secret_rules[];
extern const size_t secret_rule_count;

/* Words that change what a name means. Each stands between spaces. */
extern const char secret_words_before_key[];
extern const char secret_words_harmless_before[];
extern const char secret_words_harmless_after[];

/* Words that follow an option in a sentence about it. */
extern const char secret_words_of_prose[];

#endif
