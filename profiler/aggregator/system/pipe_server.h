/* What reading in batches needs of a pipe, beyond what libuv offers. */
#ifndef PROFPYTHON_AGGREGATOR_SYSTEM_PIPE_SERVER_H
#define PROFPYTHON_AGGREGATOR_SYSTEM_PIPE_SERVER_H

#include <uv.h>

#include "profiler/system/run_pipe.h"

/* Serves the pipe that the root has left open. Whatever this returns, the initialised `listener`
 * ends with `pipe_server_close`. */
bool pipe_server_listen(uv_pipe_t *listener, int backlog, uv_connection_cb on_connection);
void pipe_server_close(uv_pipe_t *listener);

/* Within `on_connection`: gives the new connection to the initialised `stream`. */
bool pipe_server_take(uv_pipe_t *listener, uv_pipe_t *stream);

/* The same for one from `pipe_server_accept`, which is closed on failure. */
bool pipe_server_open(uv_pipe_t *stream, run_pipe_t pipe);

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

/* For a watched pipe that libuv cannot see: while `wants_input`, the callback comes for that too.
 */
void hangup_watch_listen(struct hangup_watch *watch, run_pipe_t pipe, void *context,
                         bool wants_input);

int hangup_watch_descriptor(const struct hangup_watch *watch);

/* The loop frees it. */
void hangup_watch_close(struct hangup_watch *watch);

#endif
