/* Masks the secrets that are known by their shape or their place, and not by a name. */
#ifndef PROFPYTHON_SECRETS_SHAPES_H
#define PROFPYTHON_SECRETS_SHAPES_H

#include "profiler/secrets/rules.h"

/* A token of a well-known service. Its prefix stays, to show what it was. */
void shapes_mask_token(struct scan *scan, const struct secret_rule *rule, size_t position);

/* The password of a URL, or a token that stands in the place of its user. */
void shapes_mask_url(struct scan *scan, const struct secret_rule *rule, size_t position);

/* The body of a PEM block, of which the text may hold only the beginning or the end. */
void shapes_mask_private_key(struct scan *scan, const struct secret_rule *rule, size_t position);

/* The value of an option that means a password only to this command. */
void shapes_mask_option(struct scan *scan, const struct secret_rule *rule, size_t position);

/* A string that is the last argument of a call. */
void shapes_mask_last_argument(struct scan *scan, const struct secret_rule *rule, size_t position);

#endif
