/* The sampler thread observes the others from outside, when and as far as their poll plans ask.
 * Needs the sink's lock. */
#ifndef PROFPYTHON_SOURCES_POLL_SOURCE_H
#define PROFPYTHON_SOURCES_POLL_SOURCE_H

#include "runtime/sink/sink.h"

/* Starts zeroed but for `sink`. */
struct poll_source {
  struct sink *sink;
  uint32_t next_slot;     /* Where a round starts, so that none starves when the budget is spent. */
  uintptr_t likely_state; /* Spares each of many new threads a search through all of them. */
  struct raw_stack stack;
};

/* Polls the threads that are due. The sink's schedule then has the time of the next round. */
void poll_source_run(struct poll_source *source);

/* Charges every thread's time up to now. */
void poll_source_settle(struct poll_source *source);

/* Settles after a rest, in which timers took no samples and polls had to find all waits. */
void poll_source_settle_rest(struct poll_source *source);

#endif
