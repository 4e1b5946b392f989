/* Judges names, such as DB_PASSWORD, --api-key and maxTokens, by their words. */
#ifndef PROFPYTHON_SECRETS_SECRET_NAME_H
#define PROFPYTHON_SECRETS_SECRET_NAME_H

#include "profiler/secrets/rules.h"

/* The name around a position, with the dashes of an option. */
struct span secret_name_around(const struct scan *scan, size_t position);

/* The rule's anchor stands in the name at `position`. */
enum certainty secret_name_judge(const struct scan *scan, struct span name,
                                 const struct secret_rule *rule, size_t position);

#endif
