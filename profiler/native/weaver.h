/* Puts a thread's native frames among its Python frames, and names them. */
#ifndef PROFPYTHON_NATIVE_WEAVER_H
#define PROFPYTHON_NATIVE_WEAVER_H

#include "profiler/aggregator/recording/translator.h"
#include "profiler/native/unwinder.h"

enum {
  WEAVER_MAX_FRAMES = 1024
};

struct weaving {
  struct translator *translator;
  const struct address_space *space;
  uint32_t stack;                     /* The connection's number for the Python frames. */
  struct record_numbers entries;      /* As in the record. */
  const struct machine_frame *frames; /* Innermost first. */
  size_t frame_count;
};

/* The whole stack's number in the profile, or 0 if memory ran out. */
uint32_t weaver_run(const struct weaving *weaving);

#endif
