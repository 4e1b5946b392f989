/* Long lists of numbers, as JSON strings: base64 of unsigned LEB128. */
#ifndef PROFPYTHON_REPORT_HTML_PACKED_H
#define PROFPYTHON_REPORT_HTML_PACKED_H

#include "profiler/report/buffer.h"

/* `numbers` starts as an empty buffer. */
void packed_add(struct buffer *numbers, uint64_t number);

/* Adds the string to `output`, and frees `numbers`. */
void packed_finish(struct buffer *numbers, struct buffer *output);

#endif
