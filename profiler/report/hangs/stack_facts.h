/* What the search for hangs needs to know of each stack. Most runs have no hang, so the facts are
 * gathered only on demand. They start zeroed, but for `analysis`. Private to this folder. */
#ifndef PROFPYTHON_REPORT_HANGS_STACK_FACTS_H
#define PROFPYTHON_REPORT_HANGS_STACK_FACTS_H

#include "profiler/report/hangs/hangs.h"

struct stack_facts {
  const struct analysis *analysis;
  struct credit *credits; /* These two are by stack. */
  bool *is_in_pool;       /* Inside the loop of a pool's worker, which may be a thread. */
};

/* Call it before the facts are read. False if memory ran out. */
bool stack_facts_gather(struct stack_facts *facts);

/* The innermost frame of the user's that the thread did not inherit by a fork, or 0. */
uint32_t stack_facts_own_frame(const struct stack_facts *facts, uint32_t stack);

/* The next such frame outside this one, or 0. */
uint32_t stack_facts_outer_frame(const struct stack_facts *facts, uint32_t frame);

/* Whether it runs the user's code or a library's, and not just plumbing. */
bool stack_facts_is_in_task(const struct stack_facts *facts, uint32_t stack);

/* Whether the lock at which it waits is one that the user's line takes, and not a library's. */
bool stack_facts_takes_own_lock(const struct stack_facts *facts, uint32_t stack);

/* Whether it waits at the start of a `with` block, in anybody's code. */
bool stack_facts_enters_block(const struct stack_facts *facts, uint32_t stack);

struct hang_place stack_facts_place(const struct stack_facts *facts, uint32_t stack);

/* Without its other side. */
struct hang_step stack_facts_step(const struct stack_facts *facts, const struct profile_wait *wait);

void stack_facts_free(struct stack_facts *facts);

#endif
