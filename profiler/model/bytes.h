/* Slices of a profile's texts, which may hold any byte. Nothing here allocates. */
#ifndef PROFPYTHON_MODEL_BYTES_H
#define PROFPYTHON_MODEL_BYTES_H

#include <stdbool.h>

#include "profiler/format/record.h"

#define BYTES_NOT_FOUND SIZE_MAX
#define BYTES_PATH_SEPARATORS "/\\"

#define UTF8_REPLACEMENT "\xef\xbf\xbd"
#define UTF8_INVALID UINT32_MAX

/* `offset` and `size` lie within the bytes. */
struct record_bytes bytes_from(struct record_bytes bytes, size_t offset);
struct record_bytes bytes_first(struct record_bytes bytes, size_t size);

bool bytes_are_equal(struct record_bytes one, struct record_bytes other);
bool bytes_equal(struct record_bytes bytes, const char *text);
bool bytes_start_with(struct record_bytes bytes, const char *prefix);
bool bytes_end_with(struct record_bytes bytes, const char *suffix);

/* Adds the bytes and their size to a hash, so that a run of texts cannot be split another way. */
uint64_t bytes_hash(uint64_t hash, struct record_bytes bytes);

/* The offset of the first occurrence, or BYTES_NOT_FOUND. */
size_t bytes_find(struct record_bytes bytes, const char *text);
bool bytes_contain(struct record_bytes bytes, const char *text);

/* What follows the last of any of `separators`, or else all of it. */
struct record_bytes bytes_last_part(struct record_bytes bytes, const char *separators);

/* Takes what precedes the first of any of `separators` off `bytes`, and drops that separator. */
struct record_bytes bytes_take_part(struct record_bytes *bytes, const char *separators);

/* Takes one character off `bytes`, which are not empty. Where they are not well-formed UTF-8 it
 * takes one byte, and `code_point` is UTF8_INVALID. */
struct record_bytes bytes_take_character(struct record_bytes *bytes, uint32_t *code_point);

#endif
