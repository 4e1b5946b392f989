/* Long lists of numbers, as JSON strings: base64 of unsigned LEB128. */
#ifndef PROFPYTHON_REPORT_HTML_PACKED_H
#define PROFPYTHON_REPORT_HTML_PACKED_H

#include "profiler/report/buffer.h"

/* Adds the string to `output`, and frees `numbers`, which buffer_add_varint has filled. */
void packed_finish(struct buffer *numbers, struct buffer *output);

#endif
