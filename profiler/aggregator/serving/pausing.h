/* Tells the processes of a run when they may rest, since it is paused. See runtime/sampler/rest.h.
 */
#ifndef PROFPYTHON_AGGREGATOR_SERVING_PAUSING_H
#define PROFPYTHON_AGGREGATOR_SERVING_PAUSING_H

#include "profiler/aggregator/serving/client.h"

/* Starts zeroed. */
struct pausing {
  unsigned count;
  bool is_paused;
  uint64_t resumed_us; /* The latest time from which the run was to be recorded. */
};

/* `first` leads to all clients. After a pause, this returns once every process samples again, or
 * else in bounded time. Requests may come out of order, so a pause from before a resume does
 * nothing. */
void pausing_set(struct pausing *pausing, const struct client *first, bool is_paused,
                 uint64_t time_us);

/* For a client that may have got its spool since then. */
void pausing_tell(const struct pausing *pausing, const struct client *client);

#endif
