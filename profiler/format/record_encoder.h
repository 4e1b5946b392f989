/* Turns a record into msgpack. Allocates nothing and keeps no state, so it may run anywhere. */
#ifndef PROFPYTHON_FORMAT_RECORD_ENCODER_H
#define PROFPYTHON_FORMAT_RECORD_ENCODER_H

#include "profiler/format/record.h"

/* Returns the encoded size. If that is more than `capacity`, `buffer` holds nothing of use. */
size_t record_encode(const struct record *record, char *buffer, size_t capacity);

#endif
