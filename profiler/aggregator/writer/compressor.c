#include "profiler/aggregator/writer/compressor.h"

#include <stdlib.h>
#include <zlib.h>

#include "profiler/containers/array.h"

enum {
  /* Most bytes are times, in which a longer search finds no more. */
  LEVEL = 2,
  MEMORY_LEVEL = 7,
  FLUSH_BYTES = 16, /* What a flush may add to zlib's bound. */
};

struct compressor {
  z_stream stream;
  char *output;
  size_t output_capacity;
};

struct compressor *compressor_create(void) {
  struct compressor *compressor = calloc(1, sizeof(*compressor));
  if (compressor != NULL && deflateInit2(&compressor->stream, LEVEL, Z_DEFLATED, -MAX_WBITS,
                                         MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK) {
    free(compressor);
    return NULL;
  }
  return compressor;
}

bool compressor_deflate(struct compressor *compressor, struct record_bytes *bytes) {
  z_stream *stream = &compressor->stream;
  size_t room = deflateBound(stream, (uLong)bytes->size) + FLUSH_BYTES;
  if (!array_reserve(&compressor->output, &compressor->output_capacity, room, 1)) {
    return false;
  }
  stream->next_in = (Bytef *)bytes->data;
  stream->avail_in = (uInt)bytes->size;
  stream->next_out = (Bytef *)compressor->output;
  stream->avail_out = (uInt)room;
  (void)deflate(stream, Z_SYNC_FLUSH);
  *bytes = (struct record_bytes){compressor->output, room - stream->avail_out};
  return true;
}

void compressor_free(struct compressor *compressor) {
  if (compressor != NULL) {
    (void)deflateEnd(&compressor->stream);
    free(compressor->output);
    free(compressor);
  }
}
