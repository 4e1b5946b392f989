/* How the text views say what an amount was made of: CPU time of Python, built-in, native, system,
 * collector and unknown time, waiting of its causes, and memory of Python's and native bytes. */
#ifndef PROFPYTHON_REPORT_TEXT_PARTS_H
#define PROFPYTHON_REPORT_TEXT_PARTS_H

#include "profiler/report/analysis/analysis.h"

enum {
  PARTS_MAX_COUNT = 6
};

struct part {
  const char *name;
  uint64_t amount;
};

struct parts {
  struct part items[PARTS_MAX_COUNT]; /* Those of one measure always have the same order. */
  size_t count;
  uint64_t sum; /* 0 if the profile does not tell them apart. */
};

/* The measure is a whole one. */
struct parts parts_of(enum measure measure, const struct amounts *amounts);

/* Those of `waited_us`. */
struct parts parts_of_waiting(const struct amounts *amounts);

/* The largest: "native" if it is nearly all, and else "60% native". */
void parts_add_largest(struct buffer *text, struct parts parts);

/* Such as "60% native, 38% Python", largest first and without the slight ones. */
void parts_add_split(struct buffer *text, enum measure measure, const struct amounts *amounts);

/* Each of these adds a remark if there is something to say. Such as "40% of its CPU time is a
 * guess". */
void parts_add_guess(struct buffer *text, enum measure measure, const struct amounts *amounts);

/* Such as "allocated 90 MB (native); held 80 MB at the peak". */
void parts_add_memory(struct buffer *text, const struct amounts *amounts);

/* Such as "likely leak: growing by 3 MB/s". */
void parts_add_leak(struct buffer *text, const struct amounts *amounts);

#endif
