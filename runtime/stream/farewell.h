/* The root's last exchange with the aggregator, and what it prints of it. The two halves are apart
 * because only the hidden thread is sure of a free descriptor, and only the others have stderr. */
#ifndef PROFPYTHON_STREAM_FAREWELL_H
#define PROFPYTHON_STREAM_FAREWELL_H

#include "profiler/system/clock.h"
#include "runtime/run_settings.h"

enum {
  FAREWELL_TIMEOUT_US = 30 * US_PER_S, /* The summary of a huge profile takes a while. */
  FAREWELL_MAX_BYTES = 64 * 1024,
};

struct farewell {
  unsigned columns; /* Set before farewell_ask. */
  struct record_reply reply;
  char buffer[FAREWELL_MAX_BYTES];
};

/* Once all else is sent. */
void farewell_ask(struct farewell *farewell, const struct run_settings *settings);

/* May run in a signal handler. */
void farewell_print(const struct farewell *farewell);

#endif
