/* What reading in batches needs of a pipe, beyond what libuv offers. */
#ifndef PROFPYTHON_AGGREGATOR_SYSTEM_PIPE_SERVER_H
#define PROFPYTHON_AGGREGATOR_SYSTEM_PIPE_SERVER_H

#include <uv.h>

#include "profiler/system/run_pipe.h"

/* Takes a waiting connection now, without a turn of the loop. The caller owns it. Returns
 * RUN_PIPE_FAILED if there is none. */
run_pipe_t pipe_server_accept(run_pipe_t listener);

/* Reports the pipes whose other end has closed, and sleeps through the data that they receive. */
struct hangup_watch;

typedef void (*hangup_callback)(void *context);

/* NULL if the system has no such thing. The other functions accept that. */
struct hangup_watch *hangup_watch_open(uv_loop_t *loop, hangup_callback on_hangup);

/* The callback gets `context` at most once. False if the pipe is not watched. */
bool hangup_watch_add(struct hangup_watch *watch, run_pipe_t pipe, void *context);
void hangup_watch_remove(struct hangup_watch *watch, run_pipe_t pipe);

/* The loop frees it. */
void hangup_watch_close(struct hangup_watch *watch);

#endif
