/* What the program asks of its run. Each call waits for the aggregator, for a bounded time, and is
 * best made without the GIL. Outside a run they do nothing. */
#ifndef PROFPYTHON_MODULE_RUN_CONTROL_H
#define PROFPYTHON_MODULE_RUN_CONTROL_H

#include <stdbool.h>

#include "profiler/format/record.h"

enum {
  RUN_CONTROL_BUFFER_BYTES = 20 * 1024,
  RUN_CONTROL_MAX_SOURCE_BYTES = 16 * 1024, /* With the path. */
};

void run_control_set_paused(bool is_paused);

/* Has all that was recorded so far written out, and keeps later work apart from it. The answer is
 * the run's age in microseconds, a space, and the profile's path. It lies in `buffer`, and is empty
 * on failure. */
struct record_bytes run_control_mark(char buffer[RUN_CONTROL_BUFFER_BYTES]);

/* Puts lines in the profile that no file holds. */
void run_control_add_source(const struct record_given_source *source);

#endif
