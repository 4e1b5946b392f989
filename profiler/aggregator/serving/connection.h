/* One accepted pipe: bytes in, records out. It either listens, and wakes the loop for whatever
 * comes, or is paused, and wakes it only when the other end closes. Either way its owner may fetch
 * what has come at any time. */
#ifndef PROFPYTHON_AGGREGATOR_SERVING_CONNECTION_H
#define PROFPYTHON_AGGREGATOR_SERVING_CONNECTION_H

#include "profiler/aggregator/system/pipe_shelf.h"

struct connection;

typedef void (*connection_callback)(struct connection *connection);

struct connection {
  uv_pipe_t pipe; /* Empty once it is shelved. */
  run_pipe_t handle;
  struct pipe_shelf *shelf; /* Unless this is NULL, `handle` has its meaning only there. */
  enum run_pipe_peer_status peer_status;
  struct run_pipe_peer peer;
  void *owner;
  connection_callback on_input; /* Bytes have come, or the end. */
  connection_callback on_closed;
  struct hangup_watch *hangups; /* NULL if it is not watched. */
  bool is_listening;
  bool has_ended;
  bool is_closed;
  bool lacks_memory; /* It has ended for want of room for its input. */
  uint64_t open_us;  /* The last time at which the other end is known to have been open. */
  bool has_offered_spool;
  bool is_roots; /* The owner sets it. The slot of the console then goes with the spool. */
  struct spool *spool;
  uint64_t received_size; /* Of the stream, from the pipe or the spool. */
  size_t ahead_size;      /* The end of that, which the pipe has yet to bring. */
  char *input;
  size_t input_start;
  size_t input_end;
  size_t input_capacity;
  uv_write_t write;
  char *output;
};

/* The caller has zeroed `connection`, and set its owner and callbacks. From here on it ends with
 * `connection_close`. */
void connection_init(struct connection *connection, uv_loop_t *loop);

/* These two give it its pipe, and start listening. The second takes over `handle`. */
bool connection_accept(struct connection *connection, uv_pipe_t *listener,
                       struct hangup_watch *hangups);
bool connection_adopt(struct connection *connection, run_pipe_t handle,
                      struct hangup_watch *hangups);

/* Gives up its descriptor, of which `shelf` has a copy. */
void connection_shelve(struct connection *connection, struct pipe_shelf *shelf);

/* The callback for the `hangup_watch`. */
void connection_on_hangup(void *context);

/* Lets go of the `hangup_watch`. */
void connection_unwatch(struct connection *connection);

void connection_listen(struct connection *connection);
void connection_pause(struct connection *connection);

/* Tells the other end that nothing more will come. */
void connection_shut(struct connection *connection);

/* Gives the other end a spool, once. What that holds at the end counts as received. */
void connection_offer_spool(struct connection *connection);

/* Fetches some of what has come, without waiting. Returns the count of bytes. */
size_t connection_fetch(struct connection *connection);

/* The same for what the other end has spooled beyond that. It does not come again. */
size_t connection_fetch_spooled(struct connection *connection);

size_t connection_unread_bytes(const struct connection *connection);

/* Once all whole records are consumed: whether the other end has gone with more to send. */
bool connection_is_cut_short(const struct connection *connection);

/* Decodes the next record, which holds until the next fetch or turn of the loop. */
enum record_status connection_peek(const struct connection *connection,
                                   struct decoded_record *decoded);
void connection_consume(struct connection *connection, const struct decoded_record *decoded);

/* Sends `last_record` first, unless that is NULL. `on_closed` follows in a later turn of the loop,
 * and may free the connection. */
void connection_close(struct connection *connection, const struct record *last_record);

#endif
