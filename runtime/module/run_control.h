/* What the program asks of its run. Each call waits for the aggregator, for a bounded time, and is
 * best made without the GIL. Outside a run they do nothing. */
#ifndef PROFPYTHON_MODULE_RUN_CONTROL_H
#define PROFPYTHON_MODULE_RUN_CONTROL_H

#include <stdbool.h>

#include "profiler/format/record.h"

enum {
  RUN_CONTROL_BUFFER_BYTES = 20 * 1024,
  RUN_CONTROL_MAX_SOURCE_BYTES = 16 * 1024, /* Including the path. */
};

void run_control_set_paused(bool is_paused);

/* Has everything recorded so far written to the profile, and keeps later work out of those samples.
 * Returns text in `buffer`: the run's age in microseconds, a space, and the profile's path. It is
 * empty on failure. */
struct record_bytes run_control_mark(char buffer[RUN_CONTROL_BUFFER_BYTES]);

/* Adds source text that no file holds, such as a notebook's cell, to the profile. */
void run_control_add_source(const struct record_given_source *source);

#endif
