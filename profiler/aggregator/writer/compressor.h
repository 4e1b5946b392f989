/* Makes the bytes of `compressed` records. They are pieces of one deflate stream, so that even a
 * small batch gains from those before it. */
#ifndef PROFPYTHON_AGGREGATOR_WRITER_COMPRESSOR_H
#define PROFPYTHON_AGGREGATOR_WRITER_COMPRESSOR_H

#include <stdbool.h>

#include "profiler/format/record.h"

struct compressor;

/* NULL if memory ran out. */
struct compressor *compressor_create(void);

/* Replaces at most RECORD_MAX_INFLATED_BYTES with the stream's next piece, which is valid until the
 * next call. False if memory ran out, and then the stream is as it was. */
bool compressor_deflate(struct compressor *compressor, struct record_bytes *bytes);

void compressor_free(struct compressor *compressor);

#endif
