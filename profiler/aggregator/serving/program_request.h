/* Answers the requests that a program makes through the `profpython` module. */
#ifndef PROFPYTHON_AGGREGATOR_SERVING_PROGRAM_REQUEST_H
#define PROFPYTHON_AGGREGATOR_SERVING_PROGRAM_REQUEST_H

#include "profiler/aggregator/serving/server.h"

bool program_request_is_one(enum record_type type);

/* Puts in the profile what the request adds to it. True if all that has been sent is to be written
 * out before the reply. */
bool program_request_take(struct client *client, struct server *server);

/* Closes the client. */
void program_request_reply(struct client *client, const char *profile_path);

#endif
