/* This process's end of the pipe. It runs no event loop, and never blocks unless asked to wait.
 * For the hidden thread, or a thread that stands in for it. Starts zeroed but for `settings`. */
#ifndef PROFPYTHON_STREAM_CONNECTION_H
#define PROFPYTHON_STREAM_CONNECTION_H

#include "profiler/system/run_pipe.h"
#include "profiler/system/spool.h"
#include "runtime/run_settings.h"
#include "runtime/stream/outbox.h"
#include "runtime/system/hidden_descriptor.h"

enum connection_state {
  CONNECTION_WANTED = 0,
  CONNECTION_OPEN,
  CONNECTION_FAILED, /* The aggregator is gone, for good. */
};

struct connection {
  const struct run_settings *settings;
  enum connection_state state;
  struct hidden_descriptor pipe;
  struct spool *spool; /* NULL unless it has been fetched. Any holder of the lock may use it. */
  struct hidden_descriptor console_slot; /* The root's comes with the spool. */
  bool has_next;
  run_pipe_t next; /* In the program's table. */
};

/* For the caller of a suspension, with the hidden thread gone. It connects for the next such thread
 * now, since the call that follows may put the pipe out of reach. */
void connection_prepare_next(struct connection *connection);

/* Connects, if that is wanted and can be done at once. */
void connection_open(struct connection *connection);

/* For good. */
void connection_close(struct connection *connection);

/* True once, if this end was closed behind our back. The stream must then start again. */
bool connection_was_lost(struct connection *connection);

/* Takes up the aggregator's offer, if that has come. Left in the pipe, it would count against the
 * user's limit on descriptors in flight. */
void connection_fetch_spool(struct connection *connection);

/* True if the aggregator has asked for the sampler thread to end, or has itself ended. */
bool connection_is_dismissed(const struct connection *connection);

/* Closes the aggregator's copy of stderr, which would stay open while that is stopped. */
void connection_recall_console(struct connection *connection);

/* Sends what the pipe takes now. */
void connection_send(struct connection *connection, struct outbox *outbox);

/* Waits a short while for room in the pipe. False if there is no hope of any. */
bool connection_wait(struct connection *connection);

#endif
