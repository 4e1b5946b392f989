/* A name that the program has put on its work. Once made, a label never changes and is never freed,
 * so anybody may read it at any time. */
#ifndef PROFPYTHON_PYTHON_LABEL_H
#define PROFPYTHON_PYTHON_LABEL_H

#include "profiler/format/record.h"

enum {
  LABEL_MAX_DEPTH = 32
};

struct label {
  const struct label *outer; /* Or NULL. */
  unsigned depth;            /* From 1. */
  enum label_origin origin;
  uint64_t key; /* A hash of its name, and of the outer label's key. */
  struct record_bytes name;
};

#endif
