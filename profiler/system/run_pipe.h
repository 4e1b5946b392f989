/* The pipe of a run, without libuv: its address, and its ends as plain handles. Allocates nothing
 * and raises no signal. The caller owns each handle that it gets. */
#ifndef PROFPYTHON_SYSTEM_RUN_PIPE_H
#define PROFPYTHON_SYSTEM_RUN_PIPE_H

#include <stdbool.h>

#include "profiler/format/record_decoder.h"
#include "profiler/system/process_info.h"

#define RUN_PIPE_ADDRESS_PREFIX "profpython-"

/* Holds the ticket with which a process joins the run. Its value contains the run's token. */
#define RUN_TICKET_VARIABLE "PROFPYTHON_RUN"

enum {
  RUN_PIPE_ADDRESS_SIZE = 96,
  RUN_PIPE_FAILED = -1,
  RUN_PIPE_BUSY = -2, /* Try again later. */
  /* The descriptors that the aggregator inherits. Its setup comes on standard input. */
  RUN_PIPE_LISTENER_DESCRIPTOR = 3,
  RUN_PROFILE_DESCRIPTOR = 4,
  RUN_CONSOLE_DESCRIPTOR = 5, /* The root's standard error, if the setup says so. */
};

typedef intptr_t run_pipe_t;

struct run_pipe_peer {
  uint32_t pid; /* 0 if the peer is outside this process's pid namespace. */
  uint32_t user;
  bool has_gone; /* So the kernel no longer knows its pid. */
};

enum run_pipe_peer_status {
  RUN_PIPE_PEER_UNKNOWN,
  RUN_PIPE_PEER_KNOWN,
  /* gVisor names a peer only with what that sends, and it has sent nothing that is still unread. */
  RUN_PIPE_PEER_SILENT,
};

/* The address at which a run is found, if `root` is the root of one. */
void run_pipe_address(const struct process_info *root, char address[RUN_PIPE_ADDRESS_SIZE]);

/* This and run_pipe_connect return a handle that never blocks, RUN_PIPE_FAILED or RUN_PIPE_BUSY.
 * They refuse an address that is not a run's. */
run_pipe_t run_pipe_listen(const char *address);
/* On Windows, which keeps no queue of connections, `may_wait` allows a few seconds for the
 * aggregator to become free. */
run_pipe_t run_pipe_connect(const char *address, bool may_wait);

enum run_pipe_peer_status run_pipe_peer(run_pipe_t pipe, struct run_pipe_peer *peer);

/* The user that a peer sees this process as. */
uint32_t run_pipe_own_user(void);

/* These two return the count of bytes moved, RUN_PIPE_BUSY, or RUN_PIPE_FAILED (also at the end).
 */
intptr_t run_pipe_send(run_pipe_t pipe, const char *data, size_t size);
intptr_t run_pipe_receive(run_pipe_t pipe, char *buffer, size_t capacity);

/* Waits until sending or receiving can make progress or fail. False if the time ran out. */
bool run_pipe_wait(run_pipe_t pipe, bool to_send, uint64_t timeout_us);

/* Tells the other end that nothing more will come from this one, which can still receive. Windows
 * cannot, and never needs to. */
void run_pipe_shut(run_pipe_t pipe);
bool run_pipe_is_shut_by_peer(run_pipe_t pipe);

void run_pipe_close(run_pipe_t pipe);

#endif
