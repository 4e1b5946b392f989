/* Finds where a value ends, and hides it unless it is plainly no secret. */
#ifndef PROFPYTHON_SECRETS_VALUE_H
#define PROFPYTHON_SECRETS_VALUE_H

#include "profiler/secrets/rules.h"

/* What ends a word of a shell's command, a query or a connection string. */
#define VALUE_WORD_STOPS " \t\"'`;&|"

struct literal {
  struct span contents;
  size_t end; /* After the closing quote. */
};

/* False if no string begins at `position`, with or without a prefix such as `rb`. */
bool value_find_literal(const struct scan *scan, size_t position, struct literal *literal);

/* Hides the span if it may be a secret. A placeholder such as `{name}` or `$NAME` is none. */
void value_mask(struct scan *scan, struct span value, enum certainty certainty);

/* The same for a value without quotes, which ends at one of `stops` or with its line. */
void value_mask_bare(struct scan *scan, size_t position, const char *stops,
                     enum certainty certainty);

/* The same for a string, for strings side by side, or for brackets that hold strings. False if
 * there is none at `position`. */
bool value_mask_literals(struct scan *scan, size_t position, enum certainty certainty);

/* Masks the strings that a Python expression may come to, as in `given or "x"`, and any other in it
 * that looks random. */
void value_mask_expression(struct scan *scan, size_t position, enum certainty certainty,
                           bool ends_at_comma);

/* Masks the word of a command at `position`, which may be a whole argument or have quotes. */
void value_mask_word(struct scan *scan, size_t position, enum certainty certainty);

#endif
