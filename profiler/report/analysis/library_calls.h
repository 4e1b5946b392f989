/* The few functions that explain the time spent inside libraries, by their time with callees.
 *
 * Middleware, decorators and dispatchers have much of such time, but hand nearly all of it to one
 * callee. So a function ranks by what it does not hand to its largest callee, and one that hands on
 * nearly all is left out. Private and nested functions, and `__call__` methods, count as part of
 * their callers. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_LIBRARY_CALLS_H
#define PROFPYTHON_REPORT_ANALYSIS_LIBRARY_CALLS_H

#include "profiler/report/analysis/analysis.h"

enum {
  LIBRARY_CALLS_MAX_COUNT = 3
};

struct library_call {
  uint32_t function;
  uint64_t amount; /* With its callees, but without the user's code that it calls back. */
  uint32_t caller; /* A stack that ends in the frame that made most of the calls, or 0. */
  bool is_called_by_user;
};

struct library_calls {
  struct library_call items[LIBRARY_CALLS_MAX_COUNT]; /* Best first. */
  size_t count;
};

/* In the report's measure. Each has at least `least`. False if memory ran out. */
bool library_calls_find(const struct analysis *analysis, uint64_t least,
                        struct library_calls *calls);

/* The first `count` calls, by falling amount. */
struct library_calls library_calls_best(struct library_calls calls, size_t count);

#endif
