/* One peer of the aggregator. Its first record tells whether it is a profiled process or has a
 * request, and whether it may stay. */
#ifndef PROFPYTHON_AGGREGATOR_SERVING_CLIENT_H
#define PROFPYTHON_AGGREGATOR_SERVING_CLIENT_H

#include "profiler/aggregator/serving/connection.h"
#include "profiler/aggregator/serving/session.h"

enum client_state {
  CLIENT_NEW,       /* Its first record has not come. */
  CLIENT_WAITING,   /* Its `hello` waits for that of its parent, or of its pid's last program. */
  CLIENT_RECORDING, /* It has a session. */
  CLIENT_ASKING,    /* It has a request that nobody has taken up. */
  CLIENT_HELD,      /* Its reply is to come. */
  CLIENT_CLOSED,
};

struct client {
  struct connection connection;
  enum client_state state;
  bool is_checked; /* The next two are set. */
  struct run_pipe_peer peer;
  bool is_trusted; /* Otherwise it has yet to show the token. */
  bool has_sampler_thread;
  uint64_t deadline_us;   /* For its token while it is new, and for its reply while it is held. */
  struct session session; /* The server sets its first two fields. */
  struct record request;  /* Its bytes lie in the connection, which reads no more. */
  void *server;
  struct client *previous;
  struct client *next;
};

/* Learns who is at the other end of a new connection, once the kernel tells. */
void client_check_peer(struct client *client);

/* Reads the first record of a client that is new or waiting. If `is_urgent` it waits for nobody.
 * True if the client is now past those states. */
bool client_greet(struct client *client, bool is_urgent);

/* Reads what a recording client has sent, and closes it at its end. Returns the count of bytes. */
size_t client_read(struct client *client);

/* The same, and also reads what its process has only spooled. */
size_t client_catch_up(struct client *client);

/* `reply` may be NULL. The client stays in memory until a later turn of the loop. */
void client_close(struct client *client, const struct record_reply *reply);

#endif
