/* A sink that makes one gzip file of all that it is given. */
#ifndef PROFPYTHON_REPORT_EXPORT_GZIP_H
#define PROFPYTHON_REPORT_EXPORT_GZIP_H

#define ZLIB_CONST

#include <zlib.h>

#include "profiler/report/buffer.h"

struct gzip {
  struct buffer_sink sink;
  struct buffer *output;
  z_stream stream;
  gz_header header;
};

/* False if memory ran out. Otherwise it must stay where it is until gzip_end. */
bool gzip_begin(struct gzip *gzip, struct buffer *output);

/* Adds the last of the content. A failure shows in the output. */
void gzip_end(struct gzip *gzip, struct record_bytes rest);

#endif
