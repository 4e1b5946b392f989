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
  /* What the aggregator finds open when it starts, beside its setup on standard input. */
  RUN_PIPE_LISTENER_DESCRIPTOR = 3,
  RUN_PROFILE_DESCRIPTOR = 4,
};

typedef intptr_t run_pipe_t;

struct run_pipe_peer {
  uint32_t pid; /* 0 if it lies outside this process's view. */
  uint32_t user;
};

/* The address at which a run is found, if `root` is the root of one. */
void run_pipe_address(const struct process_info *root, char address[RUN_PIPE_ADDRESS_SIZE]);

/* These two return a handle that never blocks, RUN_PIPE_FAILED or RUN_PIPE_BUSY. They refuse an
 * address that is not a run's. */
run_pipe_t run_pipe_listen(const char *address);
/* Where the system keeps no queue of connections, `may_wait` allows a few seconds for one. */
run_pipe_t run_pipe_connect(const char *address, bool may_wait);

bool run_pipe_peer(run_pipe_t pipe, struct run_pipe_peer *peer);

/* The user that a peer sees this process as. */
uint32_t run_pipe_own_user(void);

/* These two return the count of bytes moved, RUN_PIPE_BUSY, or RUN_PIPE_FAILED (also at the end).
 */
intptr_t run_pipe_send(run_pipe_t pipe, const char *data, size_t size);
intptr_t run_pipe_receive(run_pipe_t pipe, char *buffer, size_t capacity);

/* Waits until sending or receiving can make progress or fail. False if the time ran out. */
bool run_pipe_wait(run_pipe_t pipe, bool to_send, uint64_t timeout_us);

void run_pipe_close(run_pipe_t pipe);

#endif
