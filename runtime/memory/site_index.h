/* Numbers the sites of a process, and defines each on the pipe once. The numbers outlast those of
 * the stack table. Starts zeroed. All of it needs the sink's lock, except where noted. */
#ifndef PROFPYTHON_MEMORY_SITE_INDEX_H
#define PROFPYTHON_MEMORY_SITE_INDEX_H

#include <limits.h>

#include "runtime/sink/sink.h"

enum {
  SITE_INDEX_BUCKET_COUNT = 8192,
  SITE_INDEX_CODE_BITS = 32 * 1024,
};

struct indexed_site {
  uint64_t key;
  uint32_t next; /* In its bucket. */
};

struct site_index {
  uint32_t count; /* Without the two unknown sites, which need no definition. */
  /* Changes when the code of some site may have been freed. Anybody may read it. */
  _Atomic uint64_t code_serial;
  unsigned char seen_code[SITE_INDEX_CODE_BITS / CHAR_BIT];
  uint32_t buckets[SITE_INDEX_BUCKET_COUNT];
  struct indexed_site sites[RECORD_MAX_SITES];
};

/* The site for what has no known stack. Needs no lock. */
static inline uint32_t site_index_unknown(bool is_native) {
  return is_native ? RECORD_SITE_UNKNOWN_NATIVE : RECORD_SITE_UNKNOWN;
}

/* `stack` is the calling thread's. When room runs short, it is cut down to its innermost frame. */
uint32_t site_index_intern(struct site_index *index, struct sink *sink, struct raw_stack *stack,
                           bool is_native);

void site_index_forget_code(struct site_index *index, uintptr_t code);

#endif
