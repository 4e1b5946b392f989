/* What a process that is not profiled waits for, as far as the kernel shows it from outside. */
#ifndef PROFPYTHON_AGGREGATOR_WAITS_BLOCKED_CALL_H
#define PROFPYTHON_AGGREGATOR_WAITS_BLOCKED_CALL_H

#include "profiler/format/wait_record.h"

enum {
  BLOCKED_CALL_MAX_OBJECTS = 8
};

/* Returns how many objects it waits for, without a timeout, in a call on a pipe or a wait for a
 * child. There are several if the kernel does not say which of its pipes is meant. 0 for any other
 * state, and for a process with more than one thread. */
size_t blocked_call_read(uint32_t pid, struct wait_object objects[BLOCKED_CALL_MAX_OBJECTS]);

#endif
