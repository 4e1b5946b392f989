/* Between the bytes of a record and C strings. */
#ifndef PROFPYTHON_AGGREGATOR_BYTES_H
#define PROFPYTHON_AGGREGATOR_BYTES_H

#include "profiler/format/record.h"

/* A terminated copy that the caller frees, or NULL if memory ran out. */
char *bytes_to_string(struct record_bytes bytes);

/* The first `max_size` bytes at most. */
struct record_bytes bytes_clip(struct record_bytes bytes, size_t max_size);

#endif
