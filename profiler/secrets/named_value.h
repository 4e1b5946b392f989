/* Masks the value of a name that suggests a secret: an option, a variable, a keyword argument, a
 * key of a dict, a header or a parameter of a query. */
#ifndef PROFPYTHON_SECRETS_NAMED_VALUE_H
#define PROFPYTHON_SECRETS_NAMED_VALUE_H

#include "profiler/secrets/rules.h"

void named_value_mask(struct scan *scan, const struct secret_rule *rule, size_t position);

#endif
