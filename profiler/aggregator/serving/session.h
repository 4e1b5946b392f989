/* What one profiled process says on one connection, from its `hello` on. */
#ifndef PROFPYTHON_AGGREGATOR_SERVING_SESSION_H
#define PROFPYTHON_AGGREGATOR_SERVING_SESSION_H

#include "profiler/aggregator/memory/memory_watch.h"
#include "profiler/aggregator/recording/translator.h"
#include "profiler/aggregator/scan/process_source.h"
#include "profiler/aggregator/waits/wait_watch.h"

/* Starts zeroed, but for its first three fields. */
struct session {
  struct process_source *processes;
  struct memory_watch *memory;
  struct wait_watch *waits;
  struct tracked_process *process;
  bool shares_pids;   /* The pids that it names mean the same here. */
  uint32_t named_pid; /* The one by which it names itself. */
  uint64_t admitted_us;
  struct translator translator;
};

enum session_start {
  SESSION_STARTED,
  SESSION_LACKS_PARENT,
  SESSION_FAILED,
};

/* Finds the process that sent the `hello`. `peer_pid` is what the kernel says of the connection, or
 * 0. False if this build could not have sent it, or memory ran out. Otherwise the caller ends with
 * `profiled_release`. */
bool session_admit(struct session *session, const struct record_hello *hello, uint32_t peer_pid);

/* Enters the program in the profile. The caller has ended the process's earlier session. Unless it
 * `is_urgent`, this declines for a while if the parent is unknown. */
enum session_start session_start(struct session *session, const struct record_hello *hello,
                                 bool is_urgent);

/* False if the record is nonsense, or memory ran out. */
bool session_take(struct session *session, const struct record *record);

/* Some of the process's data is missing. A guest is no part of the run, so its losses do not make
 * the profile incomplete. */
void session_add_loss(struct session *session, enum loss_cause cause);

/* `time_us` is when the process was last known to be connected. */
void session_end(struct session *session, uint64_t time_us);

#endif
