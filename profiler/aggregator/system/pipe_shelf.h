/* Holds pipes that the limit on open files leaves no room for. The limit applies to each table of
 * descriptors, so a shelf is a thread with a table of its own. It does nothing by itself: the one
 * thread that uses it waits for each call. */
#ifndef PROFPYTHON_AGGREGATOR_SYSTEM_PIPE_SHELF_H
#define PROFPYTHON_AGGREGATOR_SYSTEM_PIPE_SHELF_H

#include "profiler/aggregator/system/pipe_server.h"

struct pipe_shelf;

typedef void (*pipe_shelf_function)(void *context);

/* Whether this pipe has one of the last free descriptors, which are needed to read files. */
bool pipe_shelf_is_needed(run_pipe_t pipe);

/* The shelf gets copies of the pipes under the same numbers, and the caller closes its own. `watch`
 * goes on reporting them. Reorders `pipes`. NULL if the system refuses. */
struct pipe_shelf *pipe_shelf_open(run_pipe_t *pipes, size_t count,
                                   const struct hangup_watch *watch);

/* Runs `function` where those pipes and the watch are open, and no other file is. If `shelf` is
 * NULL, that is here. */
void pipe_shelf_call(struct pipe_shelf *shelf, pipe_shelf_function function, void *context);

/* Closing the last pipe frees the shelf. */
void pipe_shelf_close_pipe(struct pipe_shelf *shelf, run_pipe_t pipe);

#endif
