/* Accepts a run's connections, and reads them in batches.
 *
 * Waking for each write would cost more than the sampling. So a connection that has delivered
 * something is paused, and one timer reads all paused ones and writes the profile. A connection
 * that had nothing listens again, and when all do, the timer stops.
 *
 * Where the aggregator may be killed with the program, it is prompt: a batch comes after each
 * sampling interval, and takes in the spools too. While nothing comes, batches slow down. */
#ifndef PROFPYTHON_AGGREGATOR_SERVING_SERVER_H
#define PROFPYTHON_AGGREGATOR_SERVING_SERVER_H

#include "profiler/aggregator/serving/client.h"
#include "profiler/aggregator/serving/fork_storm.h"
#include "profiler/aggregator/serving/pausing.h"

struct server;

typedef void (*server_callback)(struct server *server);

struct server {
  uv_pipe_t listener;
  uv_timer_t batch_timer;
  struct hangup_watch *hangups;
  struct process_source *processes;
  struct memory_watch *memory;
  struct wait_watch *waits;
  struct catalog *catalog;
  struct pausing pausing;
  uint64_t batch_ms;
  bool is_prompt;
  uint64_t news_ms;     /* If it is prompt: when something last came, on the loop's clock. */
  struct client *first; /* In the order in which they connected. */
  struct client *last;
  struct fork_storm storm;
  bool is_closed;
  void *owner;
  server_callback on_served; /* Ends each turn in which a client may have come, asked or gone. */
};

/* The caller has zeroed `server`, and set its processes, memory, catalog, promptness, owner and
 * callback. Whatever this returns, the server ends with `server_close`. */
bool server_start(struct server *server, uv_loop_t *loop, uint64_t rate_hz);

/* Reads all that has been sent or spooled, also on connections not yet accepted. If `is_urgent`, no
 * process waits for its parent. Returns whether any process had something to say. */
bool server_drain(struct server *server, bool is_urgent);

/* Ends any storm of forks. A program waits for each request, and may make many. */
void server_note_request(struct server *server);

/* Sees to it that the profile's writer is flushed within a batch. */
void server_schedule_batch(struct server *server);

/* Hands all that has been read to the profile's writer. */
void server_write(struct server *server);

/* Whether a process is connected that has not said that it exits. */
bool server_has_processes(const struct server *server);

/* How many are connected. */
unsigned server_count_processes(const struct server *server);

/* Whether a process is connected that has a sampler thread. */
bool server_has_samplers(const struct server *server);

/* Asks each process to end its sampler thread. Returns whether any still has one. */
bool server_dismiss_samplers(struct server *server);

/* The first client in this state, or NULL. */
struct client *server_find(const struct server *server, enum client_state state);

/* Closes the connections of processes, which hands their last records to the profile's writer. */
void server_close_processes(struct server *server);

/* Stops accepting, and closes all clients but those that are owed a reply. */
void server_close(struct server *server);

#endif
