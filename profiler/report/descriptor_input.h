/* An open file as the reader's input. Needs no event loop, and may run on any thread. */
#ifndef PROFPYTHON_REPORT_DESCRIPTOR_INPUT_H
#define PROFPYTHON_REPORT_DESCRIPTOR_INPUT_H

#include <stddef.h>
#include <stdint.h>

enum {
  DESCRIPTOR_OWN_OFFSET = -1
};

struct descriptor_input {
  int descriptor;
  int64_t offset_bytes; /* Of the next read. Only DESCRIPTOR_OWN_OFFSET moves the descriptor's. */
  int error;            /* libuv's code, once a read has failed. */
};

/* The `read` of a struct profile_input, whose context is a struct descriptor_input. */
ptrdiff_t descriptor_input_read(void *context, char *buffer, size_t capacity);

#endif
