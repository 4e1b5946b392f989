/* Where a lock's holder took it. A lock records who took it, and rarely where. So this reads the
 * user's source around the holder's lines. Private to this folder. */
#ifndef PROFPYTHON_REPORT_HANGS_LOCK_TAKING_H
#define PROFPYTHON_REPORT_HANGS_LOCK_TAKING_H

#include "profiler/report/hangs/stack_facts.h"

/* `stack` is where the holder is. Unless the party has its own answer, that is the one line of its
 * functions that can have left a lock held: a `with` around it, or an `acquire` before it. There is
 * none if several can. */
struct hang_taking lock_taking_find(const struct stack_facts *facts,
                                    const struct wait_party *holder, uint32_t stack);

#endif
