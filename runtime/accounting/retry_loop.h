/* Recognises a wait that is a loop of failed tries and sleeps, such as SQLite's for its lock, or
 * that of Popen.wait with a timeout. One failed try before a sleep may be chance, so the wait
 * begins with the second sleep. It ends when a try succeeds, or no further sleep follows soon.
 *
 * One for each thread. Other threads may read it. Nothing here needs a lock,
 * and all of it may run in a signal handler. */
#ifndef PROFPYTHON_ACCOUNTING_RETRY_LOOP_H
#define PROFPYTHON_ACCOUNTING_RETRY_LOOP_H

#include <stdatomic.h>
#include <stdbool.h>

#include "profiler/format/wait_record.h"

struct failed_try {
  uint64_t subject; /* Equal for tries of one thing, and never 0. */
  struct wait_object object;
  uint32_t holder_pid; /* Who was in the way, if that is known. */
  uint32_t holder_tid;
};

struct retry_loop {
  struct failed_try latest;
  bool has_tried;            /* Since its last sleep. */
  uint64_t slept_subject;    /* Of the try before its last sleep, or 0. */
  _Atomic uint64_t began_us; /* Of the wait, or 0. */
  _Atomic uint64_t sleep_began_us;
  _Atomic uint64_t woke_us;
  _Atomic uint64_t due_us;            /* The next sleep must begin by then. */
  _Atomic uint64_t given_up_began_us; /* Of the wait before, unless that succeeded. */
  _Atomic uint64_t given_up_us;
};

/* For a new thread. */
void retry_loop_start(struct retry_loop *loop);

void retry_loop_fail(struct retry_loop *loop, struct failed_try failed);

/* If it `is_sure` that the sleep is for the latest try, the wait begins at once. */
void retry_loop_sleep(struct retry_loop *loop, uint64_t now_us, bool is_sure);

/* Only needed if `slept_subject` is set. */
void retry_loop_wake(struct retry_loop *loop, uint64_t now_us);

/* The latest try has now succeeded. Returns when the wait began, or 0 if there was none. */
uint64_t retry_loop_succeed(struct retry_loop *loop, uint64_t now_us);

/* When the wait began, or 0 if there is none now. `call_began_us` is of the call that the thread is
 * in, or 0. */
uint64_t retry_loop_current(const struct retry_loop *loop, uint64_t call_began_us, uint64_t now_us);

/* When the last sleep ended, of a wait that is over without success. 0 for any other. */
uint64_t retry_loop_given_up_us(const struct retry_loop *loop, uint64_t began_us);

#endif
