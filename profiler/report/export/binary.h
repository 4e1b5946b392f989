/* The encodings that binary exports share. */
#ifndef PROFPYTHON_REPORT_EXPORT_BINARY_H
#define PROFPYTHON_REPORT_EXPORT_BINARY_H

#include "profiler/report/buffer.h"

void binary_add_little_endian(struct buffer *output, uint64_t value, size_t size_bytes);

/* Bytes that are not UTF-8, and characters that could steer a terminal, become U+FFFD. */
void binary_add_safe_text(struct buffer *output, struct record_bytes text);

/* Protocol buffers. A number that is 0 is left out. */
void protobuf_add_number(struct buffer *output, unsigned field, uint64_t value);
void protobuf_add_bytes(struct buffer *output, unsigned field, struct record_bytes bytes);

/* Adds a nested message or a packed array, with any failure, and empties it for the next one. */
void protobuf_move(struct buffer *output, unsigned field, struct buffer *content);

#endif
