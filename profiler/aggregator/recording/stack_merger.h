/* Puts a thread's native frames among its Python frames, and names them. */
#ifndef PROFPYTHON_AGGREGATOR_RECORDING_STACK_MERGER_H
#define PROFPYTHON_AGGREGATOR_RECORDING_STACK_MERGER_H

#include "profiler/aggregator/recording/translator.h"
#include "profiler/native/unwinder.h"

enum {
  STACK_MERGER_MAX_FRAMES = 1024
};

struct stack_merge {
  struct translator *translator;
  const struct address_space *space;
  uint32_t stack;                     /* The connection's number for the Python frames. */
  struct record_numbers entries;      /* As in the record. */
  const struct machine_frame *frames; /* Innermost first. */
  size_t frame_count;
};

/* The whole stack's number in the profile, or 0 if memory ran out. */
uint32_t stack_merger_run(const struct stack_merge *merge);

#endif
