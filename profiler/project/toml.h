/* Finds the strings that a TOML 1.0 document has under one table. All other values are only
 * skipped, so a wrong number or a repeated key elsewhere goes unnoticed. */
#ifndef PROFPYTHON_PROJECT_TOML_H
#define PROFPYTHON_PROJECT_TOML_H

#include <stdbool.h>

#include "profiler/format/record.h"

/* Takes a value, or an item of an array. `key` is what follows the table's name, and `text` is NULL
 * unless the value is a string. Returns NULL, or why it refuses the value. */
typedef const char *toml_visitor(void *context, const char *key, const char *text);

struct toml_error {
  const char *reason; /* NULL if there is no error. */
  unsigned line;
};

/* `table` is like "tool.name". */
struct toml_error toml_visit(struct record_bytes document, const char *table, toml_visitor *visit,
                             void *context);

#endif
