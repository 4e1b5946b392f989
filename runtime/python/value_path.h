/* Follows a path from a frame or an object to a value. Needs no GIL, survives any address, and may
 * run in a signal handler.
 *
 *   request             a local variable of the frame, which only the start of a path can be
 *   django.conf:        an imported module, likewise
 *   .route              an attribute, as value_reader_attribute finds it
 *   [method]  [0]       an item of a dictionary, or of a list or tuple
 *   :urlpatterns        an attribute of the module that the value so far is, or names
 *   a.b|[c]             the first of these paths that leads to something other than None */
#ifndef PROFPYTHON_PYTHON_VALUE_PATH_H
#define PROFPYTHON_PYTHON_VALUE_PATH_H

#include "runtime/python/object_reader.h"
#include "runtime/python/raw_stack.h"

struct value_origin {
  struct raw_frame frame;
  uintptr_t object; /* For a path that starts with "." or "[". */
};

/* 0 if `path` is NULL, or leads nowhere or to None. */
uintptr_t value_path_follow(struct object_reader *reader, struct value_origin origin,
                            const char *path);

/* The same for a path that starts at an object or at a module. */
static inline uintptr_t value_path_of(struct object_reader *reader, uintptr_t object,
                                      const char *path) {
  return value_path_follow(reader, (struct value_origin){.object = object}, path);
}

#endif
