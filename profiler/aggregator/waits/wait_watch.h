/* Follows the open waits whose other side only the kernel knows, and writes their `blockers`. It
 * also names their sockets, and records the waits of blockers that are not profiled. */
#ifndef PROFPYTHON_AGGREGATOR_WAITS_WAIT_WATCH_H
#define PROFPYTHON_AGGREGATOR_WAITS_WAIT_WATCH_H

#include "profiler/aggregator/scan/process_source.h"
#include "profiler/aggregator/waits/lock_claims.h"

struct wait_watch {
  struct process_source *processes;
  struct blocker_search *search; /* NULL if the system tells nothing. */
  struct lock_claims claims;
  struct watched_wait *waits;
  size_t count;
  size_t capacity;
  bool has_news; /* A wait is to be looked at as soon as the budget allows. */
  uint64_t period_us;
  uint64_t due_us;
  uint64_t cost_us; /* Of the last look. */
  /* For routine looks and for urgent ones: each moves a time on, whose lead is the debt. */
  uint64_t paid_until_us[2];
};

void wait_watch_start(struct wait_watch *watch, struct process_source *processes);

/* For each wait of a process, after it has been written. False if it is nonsense. */
bool wait_watch_take(struct wait_watch *watch, const struct tracked_process *process,
                     bool shares_pids, const struct record_pipe_wait *seen);

/* False if it is nonsense. */
bool wait_watch_take_held(struct wait_watch *watch, const struct tracked_process *process,
                          const struct record_held_locks *held);

/* Looks at all waits if that is due, or if it `is_urgent`, as far as a budget allows. Call it at
 * least once a second. */
void wait_watch_update(struct wait_watch *watch, bool is_urgent);

void wait_watch_free(struct wait_watch *watch);

#endif
