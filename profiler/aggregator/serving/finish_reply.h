/* The reply to the root's `finish`: the summary, and a warning if the profile is not whole. */
#ifndef PROFPYTHON_AGGREGATOR_SERVING_FINISH_REPLY_H
#define PROFPYTHON_AGGREGATOR_SERVING_FINISH_REPLY_H

#include "profiler/aggregator/serving/client.h"
#include "profiler/aggregator/serving/read_ahead.h"
#include "profiler/aggregator/setup.h"

/* Replies to `client` and closes it. All that the root sent has been written. If `is_serving`,
 * other processes still need the loop, so the summary is made on another thread. A summary uses up
 * `*ahead`. */
void finish_reply_send(struct client *client, const struct setup *setup,
                       const struct profile_writer *writer, struct read_ahead **ahead,
                       bool is_serving);

/* For a root that was killed before it could ask: prints the same on its console, and closes that.
 */
void finish_reply_print(uv_loop_t *loop, const struct setup *setup,
                        const struct profile_writer *writer, struct read_ahead **ahead,
                        bool is_serving);

#endif
