/* Each of these adds the hangs of its kind, and gives false if memory ran out. Private to this
 * folder. */
#ifndef PROFPYTHON_REPORT_HANGS_KINDS_H
#define PROFPYTHON_REPORT_HANGS_KINDS_H

#include "profiler/report/hangs/stack_facts.h"

bool lost_workers_find(struct stack_facts *facts, struct hangs *hangs);
bool deadlocks_find(struct stack_facts *facts, struct hangs *hangs);

/* Whether only somebody else can end the wait. */
static inline bool wait_is_endless(const struct profile_wait *wait) {
  return (wait->flags & WAIT_HAS_TIMEOUT) == 0 && wait->kind != TARGET_SLEEP;
}

/* Whether it still goes on, or ended only with its process or by a signal. */
static inline bool wait_is_unanswered(const struct profile_wait *wait) {
  return wait->outcome == WAIT_OPEN || wait->outcome == WAIT_INTERRUPTED;
}

#endif
