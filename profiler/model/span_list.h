/* Amounts that are not samples, each with the stretch of time over which it grew. Reports take it
 * to have grown evenly there, but for pauses. A zeroed list is an empty one. */
#ifndef PROFPYTHON_MODEL_SPAN_LIST_H
#define PROFPYTHON_MODEL_SPAN_LIST_H

#include "profiler/model/stack_time_table.h"
#include "profiler/model/time_window.h"

enum span_kind {
  /* The CPU time of a process that is not profiled, with stack 0. For a profiled one, that which
   * its samples do not explain. Those amounts are also the last samples of its first thread. */
  SPAN_CPU,
  SPAN_AWAIT,
  SPAN_PYTHON_BYTES, /* These two were allocated. */
  SPAN_NATIVE_BYTES,
  SPAN_KIND_COUNT,
};

struct span {
  uint32_t stack;
  uint32_t label;
  uint32_t activity; /* An enum activity. */
  uint64_t amount;
  uint64_t start_unix_us;
  uint64_t end_unix_us;
};

struct span_list {
  struct span *items;
  size_t count;
  size_t capacity;
};

/* The span's amount is the part that counts in the window. One of 0 is not kept. False if memory
 * ran out. */
bool span_list_add(struct span_list *list, const struct time_window *window, struct span span);

/* Makes the amounts add up to `total`, in their present proportions. */
void span_list_scale(struct span_list *list, uint64_t total);

void span_list_walk(struct span_list *list, struct block_walk *walk);

void span_list_free(struct span_list *list);

#endif
