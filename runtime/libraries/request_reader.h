/* Names a request by its method and its route. Nothing that the client chose gets into the name, so
 * names are few and hold no secret. Needs no GIL, survives any address, and may run in a signal
 * handler. */
#ifndef PROFPYTHON_LIBRARIES_REQUEST_READER_H
#define PROFPYTHON_LIBRARIES_REQUEST_READER_H

#include "profiler/libraries/known_values.h"
#include "runtime/python/value_path.h"

enum request_reading {
  REQUEST_ABSENT, /* This frame has none. */
  REQUEST_NAMED,
  REQUEST_UNNAMED, /* It has one, whose route cannot be told. */
};

/* `label` starts empty. */
enum request_reading request_reader_name(struct object_reader *reader,
                                         const struct known_router *router,
                                         struct value_origin request, struct raw_label *label);

#endif
