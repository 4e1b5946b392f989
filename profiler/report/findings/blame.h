/* Sums lost time by source line, to find the line that is most to blame. */
#ifndef PROFPYTHON_REPORT_FINDINGS_BLAME_H
#define PROFPYTHON_REPORT_FINDINGS_BLAME_H

#include "profiler/report/findings/findings.h"
#include "profiler/report/findings/study.h"

/* Starts zeroed, but for `study`. Like a buffer, it remembers that memory ran out. */
struct blame {
  const struct study *study;
  struct intern_table lines;
  double *times_us; /* By line. */
  size_t capacity;
  double total_us; /* With the time that has no line. */
  bool has_failed;
};

struct culprit {
  uint32_t function; /* 0 if nothing has been blamed. */
  uint32_t line;
  double time_us;
};

/* `frame` is the stack that ends in the line, or 0 if there is none. */
void blame_add(struct blame *blame, uint32_t frame, double time_us);

/* Blames each time bin's loss on the line at which the leader was. */
void blame_leader(struct blame *blame, enum finding_kind kind);

/* Blames the lines that started the worker processes, each by the number that it started. */
void blame_launches(struct blame *blame);

/* The user's innermost frame, or failing that the innermost one outside the standard library and
 * plumbing, or 0. */
uint32_t blame_frame_of(const struct study *study, uint32_t stack);

struct culprit blame_culprit(const struct blame *blame);

/* Gives the finding the culprit's line, unless it has one, and frees the blame. False if memory ran
 * out. */
bool blame_finish(struct blame *blame, struct finding *finding);

void blame_free(struct blame *blame);

#endif
