#include "profiler/report/export/gzip.h"

#include <limits.h>
#include <stdio.h>

enum {
  GZIP_WINDOW_BITS = MAX_WBITS + 16, /* The 16 asks zlib for gzip's header and trailer. */
  GZIP_UNKNOWN_SYSTEM = 255,
};

static bool compress_bytes(struct gzip *gzip, struct record_bytes bytes, int flush) {
  struct buffer *output = gzip->output;
  z_stream *stream = &gzip->stream;
  output->has_failed |= bytes.size > UINT_MAX;
  stream->next_in = (const Bytef *)bytes.data;
  stream->avail_in = (uInt)bytes.size;
  char block[BUFSIZ];
  do {
    stream->next_out = (Bytef *)block;
    stream->avail_out = sizeof(block);
    output->has_failed |= deflate(stream, flush) == Z_STREAM_ERROR;
    buffer_add(output, (struct record_bytes){block, sizeof(block) - stream->avail_out});
    buffer_drain(output);
  } while (stream->avail_out == 0);
  stream->next_out = NULL;
  return !output->has_failed;
}

static bool write_piece(struct buffer_sink *sink, struct record_bytes bytes) {
  return compress_bytes((struct gzip *)sink, bytes, Z_NO_FLUSH);
}

bool gzip_begin(struct gzip *gzip, struct buffer *output) {
  *gzip = (struct gzip){.sink.write = write_piece,
                        .output = output,
                        .header.os = GZIP_UNKNOWN_SYSTEM}; /* The same file on every system. */
  if (deflateInit2(&gzip->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                   MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK) {
    return false;
  }
  output->has_failed |= deflateSetHeader(&gzip->stream, &gzip->header) != Z_OK;
  return true;
}

void gzip_end(struct gzip *gzip, struct record_bytes rest) {
  (void)compress_bytes(gzip, rest, Z_FINISH);
  (void)deflateEnd(&gzip->stream);
}
