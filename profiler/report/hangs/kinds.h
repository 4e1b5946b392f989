/* What the searches for the two kinds of hang offer, and share. Private to this folder. */
#ifndef PROFPYTHON_REPORT_HANGS_KINDS_H
#define PROFPYTHON_REPORT_HANGS_KINDS_H

#include "profiler/report/hangs/stack_facts.h"

/* Each adds the hangs of its kind, and gives false if memory ran out. */
bool lost_workers_find(struct stack_facts *facts, struct hangs *hangs);
bool deadlocks_find(struct stack_facts *facts, struct hangs *hangs);

/* Where the process ended itself, or where its main thread was last seen. */
uint32_t lost_workers_ending_stack(const struct profile *profile, uint32_t id);

/* The process that gave it its work. */
static inline uint32_t owner_of(const struct analysis *analysis, uint32_t id) {
  uint32_t owner = profile_process(analysis->profile, id)->parent;
  while (owner != 0 && analysis->roles.processes[owner].is_helper) {
    owner = profile_process(analysis->profile, owner)->parent;
  }
  return owner;
}

/* Whether only somebody else can end the wait. */
static inline bool wait_is_endless(const struct profile_wait *wait) {
  return (wait->flags & WAIT_HAS_TIMEOUT) == 0 && wait->kind != TARGET_SLEEP;
}

/* When the signal that ended its process came, if that was during the wait. Otherwise 0. */
static inline uint64_t wait_signal_unix_us(const struct profile *profile,
                                           const struct profile_wait *wait) {
  const struct last_process_state *last =
      &profile_process(profile, profile_thread(profile, wait->thread)->process)->last;
  bool is_inside = wait->start_unix_us < last->unix_us && last->unix_us <= wait->end_unix_us;
  return last->interrupted_process != 0 && is_inside ? last->unix_us : 0;
}

/* Whether it still goes on, or ended only with its process or after a signal. A write that a signal
 * cuts short returns as if it were satisfied. */
static inline bool wait_is_unanswered(const struct profile *profile,
                                      const struct profile_wait *wait) {
  return wait->outcome == WAIT_OPEN || wait->outcome == WAIT_INTERRUPTED ||
         wait_signal_unix_us(profile, wait) != 0;
}

#endif
