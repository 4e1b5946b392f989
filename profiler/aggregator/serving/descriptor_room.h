/* Keeps descriptors free under the limit on open files, however many clients there are. */
#ifndef PROFPYTHON_AGGREGATOR_SERVING_DESCRIPTOR_ROOM_H
#define PROFPYTHON_AGGREGATOR_SERVING_DESCRIPTOR_ROOM_H

#include "profiler/aggregator/serving/client.h"

/* After each new connection. If few descriptors are left, it moves all connections to a shelf.
 * Failing that, it drops the processes that took the last ones, so that requests still get in. */
void descriptor_room_make(struct client *first, const struct client *newest,
                          const struct hangup_watch *hangups);

#endif
