/* Turns msgpack into a record, checking its shape but not what its numbers refer to.
 *
 * msgpack-c's unpacker is not used: it allocates whatever a length prefix asks for, and this
 * decoder meets untrusted bytes and also runs inside the profiled program. It allocates nothing. */
#ifndef PROFPYTHON_FORMAT_RECORD_DECODER_H
#define PROFPYTHON_FORMAT_RECORD_DECODER_H

#include <stdbool.h>

#include "profiler/format/record.h"

enum record_status {
  RECORD_OK = 0,
  RECORD_INCOMPLETE, /* Try again with more bytes. */
  RECORD_MALFORMED,
  RECORD_TOO_LARGE,
};

/* The record's bytes point into the input, and its numbers into `numbers`. */
struct decoded_record {
  struct record record;
  size_t size_bytes;
  uint64_t numbers[RECORD_MAX_NUMBERS];
};

/* Decodes the record at the start of `data`. Fields that it lacks are zero; further fields are
 * skipped; an unknown type gives RECORD_UNKNOWN. */
enum record_status record_decode(const char *data, size_t size, struct decoded_record *decoded);

/* For a record that has no schema in this release: its type and its first fields, `count` numbers
 * in all. Those that it lacks are zero. False if one of them is no number. */
bool record_decode_numbers(struct record_bytes encoded, uint64_t *numbers, size_t count);

#endif
