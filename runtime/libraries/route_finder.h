/* Finds the route of a request that its framework has yet to route, by searching the application's
 * own tree of routes. Needs no GIL, survives any address, and may run in a signal handler. */
#ifndef PROFPYTHON_LIBRARIES_ROUTE_FINDER_H
#define PROFPYTHON_LIBRARIES_ROUTE_FINDER_H

#include "profiler/libraries/known_values.h"
#include "runtime/libraries/route_regex.h"
#include "runtime/python/object_reader.h"
#include "runtime/python/raw_stack.h"

struct route_query {
  const struct known_router *router;
  uintptr_t routes;
  struct record_bytes method;
  struct record_bytes path;
};

/* After a match, the route has been added to `label`. Otherwise that is as it was. */
enum route_verdict route_finder_find(struct object_reader *reader, struct route_query query,
                                     struct raw_label *label);

/* Adds a string that is a route, or the next part of one. */
bool route_finder_add_text(struct object_reader *reader, uintptr_t string, struct raw_label *label);

#endif
