/* The user's word on which packages and folders are their own code. A zeroed list is empty. */
#ifndef PROFPYTHON_MODEL_OWNERSHIP_H
#define PROFPYTHON_MODEL_OWNERSHIP_H

#include <stdbool.h>

#include "profiler/format/record.h"

enum {
  OWNERSHIP_MAX_RULES = 1024,
  OWNERSHIP_MAX_NAME_BYTES = 4096,
};

struct ownership_rule {
  char *name;
  bool is_own;
};

struct ownership {
  struct ownership_rule *rules; /* Of two that fit a file equally well, the later counts. */
  size_t count;
  size_t capacity;
};

/* Copies the name, and drops an earlier rule for it. False past a limit, or if memory ran out. */
bool ownership_add(struct ownership *ownership, struct record_bytes name, bool is_own);

bool ownership_add_all(struct ownership *ownership, const struct ownership *more);

void ownership_free(struct ownership *ownership);

#endif
