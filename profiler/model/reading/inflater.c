#include "profiler/model/reading/inflater.h"

#include <stdlib.h>
#include <zlib.h>

struct inflater {
  z_stream stream;
  char output[RECORD_MAX_INFLATED_BYTES + 1]; /* The last byte shows that there was too much. */
};

struct inflater *inflater_create(void) {
  struct inflater *inflater = calloc(1, sizeof(*inflater));
  if (inflater != NULL && inflateInit2(&inflater->stream, -MAX_WBITS) != Z_OK) {
    free(inflater);
    return NULL;
  }
  return inflater;
}

enum profile_error inflater_inflate(struct inflater *inflater, struct record_bytes *bytes) {
  z_stream *stream = &inflater->stream;
  stream->next_in = (Bytef *)bytes->data;
  stream->avail_in = (uInt)bytes->size;
  stream->next_out = (Bytef *)inflater->output;
  stream->avail_out = sizeof(inflater->output);
  int status = inflate(stream, Z_SYNC_FLUSH);
  if (status != Z_OK) {
    return status == Z_MEM_ERROR ? PROFILE_NO_MEMORY : PROFILE_BAD_RECORD;
  }
  *bytes = (struct record_bytes){inflater->output, sizeof(inflater->output) - stream->avail_out};
  return stream->avail_out > 0 ? PROFILE_OK : PROFILE_RECORD_TOO_LARGE;
}

void inflater_free(struct inflater *inflater) {
  if (inflater != NULL) {
    (void)inflateEnd(&inflater->stream);
    free(inflater);
  }
}
