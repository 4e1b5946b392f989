/* Says when to poll each thread, and how much a poll must find out.
 *
 * Timers and timed calls tell most of what a thread does. Polls are for the rest: waits that have
 * not ended, waits that bypass the C library, waits for a core, and CPU time that the timer cannot
 * sample. A thread is polled every interval while one of those may be going unseen, and ever less
 * often while nothing changes.
 *
 * A poll goes: poll_plan_prepare, the questions that it returns, poll_plan_wants_stack,
 * thread_account_observe, poll_plan_update. Its user serialises access. */
#ifndef PROFPYTHON_ACCOUNTING_POLL_PLAN_H
#define PROFPYTHON_ACCOUNTING_POLL_PLAN_H

#include "runtime/accounting/thread_account.h"

/* One for the process. Starts zeroed. */
struct poll_schedule {
  bool may_relax;          /* Samples are safe from a kill without a round of polls to send them. */
  uint64_t watch_until_us; /* Until then a library's threads are working, and polls must find who
                              waits for them. */
  uint64_t due_us;         /* Of the next round. */
  bool is_on_time;         /* The present round was due, and is no early wake-up. */
  uint64_t paid_until_us;  /* Each poll moves this on. Too far ahead, polls must wait. */
};

/* One for each thread. */
struct poll_plan {
  uint64_t earliest_us; /* From then on it joins a round, so that threads share a wake-up. */
  uint64_t due_us;
  bool is_urgent;                 /* Polls take its CPU samples, whatever the budget says. */
  struct clock_reading polled;    /* At the latest poll. */
  uint64_t unexplained_us;        /* What that left unexplained. */
  bool is_suspect;                /* Since then its own observations have left more. */
  uint64_t searching_until_us;    /* It has lately waited outside timed calls. */
  struct context blocked_context; /* As the latest poll found it. */
};

struct poll_questions {
  bool asks_clock;  /* Whether its CPU clock moves right now, which makes it runnable. */
  bool asks_state;  /* Failing that, whether it is runnable. The observation holds the guess. */
  bool asks_queued; /* For `queued_us`. */
};

void poll_plan_start(struct poll_plan *plan, struct poll_schedule *schedule,
                     const struct thread_account *account);

/* Makes the thread due at once. */
void poll_plan_hasten(struct poll_plan *plan, struct poll_schedule *schedule);

/* A round asks poll_plan_is_due of each thread, and then poll_schedule_include. */
void poll_schedule_begin_round(struct poll_schedule *schedule, uint64_t now_us);
bool poll_plan_is_due(const struct poll_plan *plan, const struct poll_schedule *schedule,
                      const struct process_account *process, uint64_t now_us);
void poll_schedule_include(struct poll_schedule *schedule, const struct poll_plan *plan,
                           const struct process_account *process, uint64_t now_us);

/* Ends a round at `now_us`. Something else wants another in about `wait_us`. Returns the time of
 * the next. */
uint64_t poll_schedule_ask(struct poll_schedule *schedule, const struct process_account *process,
                           uint64_t now_us, uint64_t wait_us);

/* Takes an observation that has what can be read cheaply: the clocks, the timer and the timed
 * calls. Sets its kind, and its context if that cannot have changed. With `is_last`, the account is
 * about to be settled. */
struct poll_questions poll_plan_prepare(const struct poll_plan *plan,
                                        const struct thread_account *account,
                                        struct observation *observation, bool is_last);

bool poll_plan_wants_stack(const struct thread_account *account,
                           const struct observation *observation, bool is_last);

/* After every observation that the account has taken, of whatever source. */
void poll_plan_update(struct poll_plan *plan, struct poll_schedule *schedule,
                      const struct thread_account *account, const struct observation *observation);

#endif
