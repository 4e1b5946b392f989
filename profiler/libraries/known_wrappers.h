/* The part of the table of libraries that tells which function a pool's task really calls. Paths
 * are as in known_values.h. */
#ifndef PROFPYTHON_LIBRARIES_KNOWN_WRAPPERS_H
#define PROFPYTHON_LIBRARIES_KNOWN_WRAPPERS_H

#include <stddef.h>

enum callable_kind {
  CALLABLE_FUNCTION,
  CALLABLE_BUILTIN,
  CALLABLE_INSTANCE, /* Its name is that of its class. */
};

/* A path that starts with "." leads from the wrapper, and one that starts with "[" from the
 * arguments that it is called with. */
struct known_wrapper {
  enum callable_kind kind;
  const char *name;
  const char *function; /* Without one, it runs tasks that have a row of their own, or none. */
  const char *bound;    /* Arguments that go first. A later `function` leads from these. */
  const char *items;    /* It calls the function once for each of these. */
  const char *argument; /* From an item to the first argument, unless the item is that. */
};

extern const struct known_wrapper known_wrappers[];
extern const size_t known_wrapper_count;

#endif
