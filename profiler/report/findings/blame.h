/* Sums time by source line, to find the line that is most to blame. A zeroed blame is an empty one.
 * Like a buffer, it remembers that memory ran out. */
#ifndef PROFPYTHON_REPORT_FINDINGS_BLAME_H
#define PROFPYTHON_REPORT_FINDINGS_BLAME_H

#include "profiler/model/profile.h"

struct culprit {
  uint32_t frame; /* A stack that ends in the line. 0 if nothing has been blamed. */
  double time_us;
};

struct blame {
  struct intern_table keys;
  struct culprit *lines; /* By key. */
  size_t capacity;
  struct culprit worst;
  double total_us; /* With the time that has no line. */
  bool has_failed;
};

/* `frame` is a stack that ends in the line, or 0 if there is none. */
void blame_add(struct blame *blame, const struct profile *profile, uint32_t frame, double time_us);

/* Whether the frame is at the worst line. */
bool blame_is_worst(const struct blame *blame, const struct profile *profile, uint32_t frame);

/* Leaves it empty. False if memory had run out. */
bool blame_free(struct blame *blame);

#endif
