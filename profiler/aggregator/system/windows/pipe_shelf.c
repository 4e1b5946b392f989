/* Windows has no limit on handles to get around, so there is never a shelf. */
#include "profiler/aggregator/system/pipe_shelf.h"

bool pipe_shelf_is_needed(run_pipe_t pipe) {
  (void)pipe;
  return false;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): other systems write there. */
struct pipe_shelf *pipe_shelf_open(run_pipe_t *pipes, size_t count,
                                   const struct hangup_watch *watch) {
  (void)pipes;
  (void)count;
  (void)watch;
  return NULL;
}

void pipe_shelf_call(struct pipe_shelf *shelf, pipe_shelf_function function, void *context) {
  (void)shelf;
  function(context);
}

void pipe_shelf_close_pipe(struct pipe_shelf *shelf, run_pipe_t pipe) {
  (void)shelf;
  run_pipe_close(pipe);
}
