/* Where and how a thread spent some time. Contexts are passed and sent by value: the aggregator
 * numbers them, and the runtime keeps no table. */
#ifndef PROFPYTHON_ACCOUNTING_CONTEXT_H
#define PROFPYTHON_ACCOUNTING_CONTEXT_H

#include <stdbool.h>

#include "profiler/format/record.h"

/* Stack numbers with a fixed meaning. */
enum {
  STACK_UNCOUNTED = 0, /* Time that reports pass over. */
  /* The stack table defines these three at every start. */
  STACK_NOT_SAMPLED = 1,
  STACK_INTERPRETER = 2,
  STACK_NATIVE_THREAD = 3,
  STACK_NONE = RECORD_MAX_PIPE_IDS + 1, /* No stack is known. It is never sent. */
};

struct context {
  uint32_t stack; /* These two are numbers from the stack table. */
  uint32_t label;
  uint8_t activity; /* An enum activity. */
  bool is_estimate; /* The stack was not seen at that time, and is a guess. */
};

/* Time that a thread spent in one context. */
struct sample {
  uint32_t thread;
  struct context context;
  uint64_t cpu_us;
  uint64_t wall_us; /* Includes `cpu_us`. */
};

/* The context that has this stack and says nothing else. */
static inline struct context context_of_stack(uint32_t stack) {
  return (struct context){.stack = stack};
}

static inline bool context_equals(struct context first, struct context second) {
  return first.stack == second.stack && first.label == second.label &&
         first.activity == second.activity && first.is_estimate == second.is_estimate;
}

static inline struct record_context context_to_record(struct context context) {
  return (struct record_context){.stack = context.stack,
                                 .label = context.label,
                                 .activity = context.activity,
                                 .is_estimate = context.is_estimate};
}

#endif
