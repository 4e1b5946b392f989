/* One question to a run's aggregator, and its answer. Allocates nothing. */
#ifndef PROFPYTHON_SYSTEM_RUN_REQUEST_H
#define PROFPYTHON_SYSTEM_RUN_REQUEST_H

#include "profiler/system/run_pipe.h"

/* Sends `request` and waits at most `timeout_us` for a `reply`, whose bytes then point into
 * `buffer`. */
bool run_request(run_pipe_t pipe, const struct record *request, uint64_t timeout_us, char *buffer,
                 size_t capacity, struct record_reply *reply);

/* Its two halves. */
bool run_request_send(run_pipe_t pipe, const struct record *request, char *buffer, size_t capacity);
bool run_request_receive(run_pipe_t pipe, uint64_t timeout_us, char *buffer, size_t capacity,
                         struct record_reply *reply);

#endif
