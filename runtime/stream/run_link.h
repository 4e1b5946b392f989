/* Reaching a run's aggregator. Allocates nothing. */
#ifndef PROFPYTHON_STREAM_RUN_LINK_H
#define PROFPYTHON_STREAM_RUN_LINK_H

#include "profiler/system/run_pipe.h"
#include "runtime/run_settings.h"

/* As run_pipe_connect, but only to the run's own user. */
run_pipe_t run_link_connect(const struct run_settings *settings, bool may_wait);

/* If so, there is no point in waiting for it. */
bool run_link_is_stopped(const struct run_settings *settings);

/* All of a `hello` that the settings and the clocks give. */
struct record_hello run_link_hello(const struct run_settings *settings, enum process_origin origin);

/* Tells the run why this Python will not be profiled, and waits until the run has listed it. */
void run_link_decline(const struct run_settings *settings, enum obstacle obstacle);

/* The same from the leader of an attached run, for another process. */
void run_link_decline_for(const struct run_settings *settings, uint32_t pid,
                          enum obstacle obstacle);

#endif
