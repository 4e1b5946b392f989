/* Matches a request's path with the regular expression of a route, in bounded time and stack. It
 * knows as much of Python's syntax as routes use. May run in a signal handler. */
#ifndef PROFPYTHON_LIBRARIES_ROUTE_REGEX_H
#define PROFPYTHON_LIBRARIES_ROUTE_REGEX_H

#include "profiler/format/record.h"

enum route_verdict {
  ROUTE_MISSED,
  ROUTE_MATCHED,
  ROUTE_UNSURE, /* The syntax is unknown, or a bound was reached. */
};

/* As re.search. `regex` is terminated. After a match, `end` is where in `path` it ends. */
enum route_verdict route_regex_search(const char *regex, struct record_bytes path, size_t *end);

#endif
