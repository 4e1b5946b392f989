/* The order and kinds of each record's fields. Private to the encoder, the decoder and their
 * tests. */
#ifndef PROFPYTHON_FORMAT_RECORD_SCHEMA_H
#define PROFPYTHON_FORMAT_RECORD_SCHEMA_H

#include <stdbool.h>

#include "profiler/format/record.h"

enum {
  RECORD_SCHEMA_MAX_FIELDS = 20
};

enum record_field_kind {
  RECORD_FIELD_NONE = 0,
  RECORD_FIELD_NUMBER,
  RECORD_FIELD_BYTES,
  RECORD_FIELD_NUMBERS,
};

struct record_field {
  uint8_t kind;
  uint8_t offset; /* Within struct record. */
};

struct record_schema {
  bool is_defined;
  struct record_field fields[RECORD_SCHEMA_MAX_FIELDS + 1]; /* Ends with RECORD_FIELD_NONE. */
};

/* NULL for a type that this release does not know. */
const struct record_schema *record_schema_find(uint64_t type);

size_t record_schema_field_count(const struct record_schema *schema);

#endif
