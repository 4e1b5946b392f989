/* The part of the table of libraries that says what a wait is for. Conditions, queues and futures
 * are all made of locks, and only the frames around a wait tell them apart. */
#ifndef PROFPYTHON_LIBRARIES_KNOWN_WAITS_H
#define PROFPYTHON_LIBRARIES_KNOWN_WAITS_H

#include <stdbool.h>
#include <stddef.h>

#include "profiler/format/wait_record.h"

/* A row turns one kind into another. Frames are taken from the innermost outwards, until one has no
 * row for the kind so far. The rows of a module stand together, and so do those of a function. */
struct known_wait {
  const char *path;     /* How the module's path ends. */
  const char *function; /* The last part of the name. */
  enum target_kind from;
  enum target_kind to;
  unsigned flags; /* Of enum wait_flag. */
  /* If the frame is the innermost, the semaphore counts free places, and its takers hold nothing.
   */
  bool has_no_holder;
};

extern const struct known_wait known_waits[];
extern const size_t known_wait_count;

#endif
