/* What one profiled process says on one connection, from its `hello` on. */
#ifndef PROFPYTHON_AGGREGATOR_SERVING_SESSION_H
#define PROFPYTHON_AGGREGATOR_SERVING_SESSION_H

#include "profiler/aggregator/family.h"
#include "profiler/aggregator/recording/translator.h"

struct session {
  struct family *family;
  struct member *member;
  bool shares_pids; /* The pids that it names mean the same here. */
  struct translator translator;
};

/* Whether a `hello` is one that this build could have sent. */
bool session_accepts(const struct record_hello *hello);

/* Enters the program in the profile. The caller has set the first three fields, and has ended the
 * member's earlier session. Unless `must_start`, it declines while the parent is unknown. */
enum session_start {
  SESSION_STARTED,
  SESSION_LACKS_PARENT,
  SESSION_FAILED,
};
enum session_start session_start(struct session *session, struct catalog *catalog,
                                 const struct record_hello *hello, bool must_start);

/* False if the record is nonsense, or memory ran out. */
bool session_take(struct session *session, const struct record *record);

/* `time_us` is when the process was last known to be connected. */
void session_end(struct session *session, uint64_t time_us);

#endif
