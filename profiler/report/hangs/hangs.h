/* Why a run is stuck, or was: its deadlocks, and the workers that it lost. docs/hangs.md gives the
 * rules. This folder only finds the facts, and profiler/report/text/hang_story.h words them. */
#ifndef PROFPYTHON_REPORT_HANGS_HANGS_H
#define PROFPYTHON_REPORT_HANGS_HANGS_H

#include "profiler/report/analysis/analysis.h"

enum {
  HANGS_MAX_OF_A_KIND = 3,
  HANG_MAX_FRAMES = 3,
  /* Processes report their waits at different times, so shorter ones can seem to form a cycle. */
  HANG_LEAST_US = 400 * 1000,
};

enum hang_cause {
  HANG_LOST_WORKER,
  /* The rest are deadlocks. */
  HANG_LOCK_ORDER,
  HANG_UNKNOWN_HOLDERS, /* Whoever has the locks, all threads of their process are stuck. */
  HANG_OWN_LOCK,
  HANG_WAIT_UNDER_LOCK, /* A lock's holder waits for somebody who needs that lock. */
  HANG_FORKED_LOCK,
  HANG_DEAD_HOLDER,
  HANG_UNDRAINED_QUEUE,
  HANG_FULL_PIPE,
  HANG_SAME_POOL,
  HANG_COPIED_POOL, /* A forked worker gives a task to its own pool. */
  HANG_NOTHING_SENT,
  HANG_OTHER_CYCLE,
};

/* The innermost frames of the user's, innermost first and followed by zeros. A library's task has
 * the one frame that is credited with its time. A frame is the stack that ends in it. */
struct hang_place {
  uint32_t frames[HANG_MAX_FRAMES];
  bool is_users;
};

struct hang_taking {
  uint32_t function; /* 0 if it is unknown. */
  uint32_t line;
  bool is_inferred; /* From the source. */
};

struct hang_step {
  const struct profile_wait *wait;
  bool is_for_queue; /* Whatever part of the queue the wait is for. */
  struct hang_place place;
  struct wait_party other;  /* Whom it waits for. */
  struct hang_taking taken; /* Where that one took the lock. */
};

struct hang {
  enum hang_cause cause;
  uint64_t since_unix_us;
  uint64_t until_unix_us;
  uint32_t label; /* Such as the test in which it happened, or 0. */
  /* Of a deadlock. Each step waits for the next, and the last for the first, or for a holder that
   * is gone. Tasks that block their pool are all steps. */
  struct hang_step *steps;
  size_t step_count;
  /* Of a lost worker. Its place is that of the call that ended it, or else of its last sample. */
  uint32_t worker;
  struct hang_place place;
  bool is_place_exact;
  /* The other threads that it keeps waiting in the user's code, and the first of them. */
  size_t waiter_count;
  struct hang_step waiter;
  size_t like_count;   /* Of further hangs at the same lines. */
  uint32_t *processes; /* All that it is about, in order. */
  size_t process_count;
};

struct hangs {
  struct hang items[2 * HANGS_MAX_OF_A_KIND]; /* Lost workers first, since they cause deadlocks. */
  size_t count;
};

/* They point into the profile. They are about all processes, so a report of one process, label,
 * thread or function has none. False if memory ran out. Free the hangs even then. */
bool hangs_find(const struct analysis *analysis, struct hangs *hangs);

/* As the JSON report has it: "deadlock" or "lost_worker". */
const char *hang_kind_name(const struct hang *hang);

/* The frame that stands for the hang as a whole, or 0. */
uint32_t hang_frame(const struct hang *hang);

bool hangs_have_lost_worker(const struct hangs *hangs);

/* Whether one kept threads waiting for so much of the run that its timeline explains nothing else.
 */
bool hangs_dominate(const struct hangs *hangs, const struct profile *profile);

/* The user's line at which the process called os._exit, or was killed or crashed. 0 if it ended in
 * another way or place. Where it did not end itself, this is the frame of its last sample. */
uint32_t hangs_ending_frame(const struct analysis *analysis, uint32_t process);

void hangs_free(struct hangs *hangs);

/* Whether it is a deadlock that was there when the run attached. */
bool hang_may_be_older(const struct profile *profile, const struct hang *hang);

#endif
