/* What a record's field can be, besides a number. Both kinds borrow their data. */
#ifndef PROFPYTHON_FORMAT_RECORD_FIELD_H
#define PROFPYTHON_FORMAT_RECORD_FIELD_H

#include <stddef.h>
#include <stdint.h>

struct record_bytes {
  const char *data; /* Not terminated, and not always UTF-8. */
  size_t size;
};

struct record_numbers {
  const uint64_t *values;
  size_t count;
};

#endif
