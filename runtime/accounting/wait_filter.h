/* Chooses which of a thread's timed calls are worth reading its stack for.
 *
 * A long call is reported by itself, with its exact length. Short ones are summed, and the call
 * that takes the sum past a limit is reported for all of them. A call's chance of that is in
 * proportion to its length, so each line's total is right on average. While a process reports more
 * than its budget allows, both limits rise.
 *
 * Nothing here needs a lock, and all of it may run in a signal handler. */
#ifndef PROFPYTHON_ACCOUNTING_WAIT_FILTER_H
#define PROFPYTHON_ACCOUNTING_WAIT_FILTER_H

#include <stdatomic.h>

#include "runtime/accounting/observation.h"

enum {
  /* A call that returns sooner has hardly slept, and is not counted at all. */
  WAIT_FILTER_SHORTEST_US = 20
};

/* One for the process, which starts zeroed. Each report moves a time on, and its lead over the
 * clock is the debt. */
struct wait_budget {
  _Atomic uint64_t paid_until_us[WAIT_KIND_COUNT];
};

/* One for each thread. Other threads may only call wait_filter_read. */
struct wait_filter {
  _Atomic uint64_t unreported_us[WAIT_KIND_COUNT];
  uint64_t limit_us[WAIT_KIND_COUNT]; /* Random, so as not to fall into step with a loop. */
};

struct wait_choice {
  bool is_reported;
  uint64_t brought_us; /* The time of earlier calls that the report stands for too. */
};

/* For a new thread. Any reading of a clock serves as `seed`. */
void wait_filter_start(struct wait_filter *filter, uint64_t interval_us, uint64_t seed);

/* For a call that has ended at `now_us`. */
struct wait_choice wait_filter_choose(struct wait_filter *filter, struct wait_budget *budget,
                                      struct timed_call call, uint64_t now_us,
                                      uint64_t interval_us);

/* Pays for one report, which has taken `cost_us` of CPU time. */
void wait_budget_spend(struct wait_budget *budget, enum wait_kind kind, uint64_t now_us,
                       uint64_t interval_us, uint64_t cost_us);

/* The GIL is waited for in calls of one switch interval each. This is true of a call that is much
 * longer: the process was stopped meanwhile, or the thread got no core. */
bool wait_filter_is_overlong(struct timed_call call, uint64_t now_us);

/* Copies the sums that have not been reported. With `takes_them`, they never will be. */
void wait_filter_read(struct wait_filter *filter, bool takes_them,
                      uint64_t unreported_us[WAIT_KIND_COUNT]);

#endif
