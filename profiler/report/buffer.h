/* Bytes that grow at the end. Like a stream it remembers a failure, so that a writer checks once,
 * when it is done. A zeroed buffer is an empty one. */
#ifndef PROFPYTHON_REPORT_BUFFER_H
#define PROFPYTHON_REPORT_BUFFER_H

#include <float.h>
#include <stdbool.h>

#include "profiler/format/record.h"

#if defined(__GNUC__) && !defined(__clang__)
/* To mingw, plain `printf` means that of an older C library, which has no %zu. */
#define PRINTF_LIKE(format_index)                                                                  \
  __attribute__((format(gnu_printf, format_index, (format_index) + 1)))
#elif defined(__GNUC__)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define PRINTF_LIKE(format_index)
#endif

/* Takes the bytes that a buffer is done with. It is the first member of a larger struct. */
struct buffer_sink {
  bool (*write)(struct buffer_sink *sink, struct record_bytes bytes);
};

struct buffer {
  char *data; /* Followed by a zero byte, once anything was added. */
  size_t size;
  size_t capacity;
  bool has_failed;          /* Memory ran out, or the sink refused. */
  struct buffer_sink *sink; /* May be NULL. */
};

void buffer_add(struct buffer *buffer, struct record_bytes bytes);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_repeated(struct buffer *buffer, char byte, size_t count);
void buffer_add_varint(struct buffer *buffer, uint64_t value); /* Unsigned LEB128. */
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);

/* Once there is enough for a large write, moves all but the last byte to the sink, if there is one.
 * That byte tells json_separate what came before. A writer calls this between its items. */
void buffer_drain(struct buffer *buffer);

/* For a number that is printed rounded. C libraries differ on exact halves; this makes them go up.
 */
static inline double without_tie(double number) {
  return number * (1 + DBL_EPSILON);
}

/* Valid until the next addition. Never NULL. */
struct record_bytes buffer_bytes(const struct buffer *buffer);

void buffer_free(struct buffer *buffer);

#endif
