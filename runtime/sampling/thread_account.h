/* Divides one thread's life among stacks.
 *
 * The clocks say exactly how long the thread ran, and how long it did not. Samples only say where.
 * Two CPU samples share the CPU time between them, as CPU time and as wall time, and the later gets
 * the waiting for a core. The rest of the time goes to the stacks at which the thread is found
 * blocked.
 *
 * This is arithmetic only: it reads no clock and no stack. Its user serialises access. */
#ifndef PROFPYTHON_SAMPLING_THREAD_ACCOUNT_H
#define PROFPYTHON_SAMPLING_THREAD_ACCOUNT_H

#include "runtime/stream/ledger.h"
#include "runtime/stream/stack_table.h"

/* The monotonic clock and the thread's CPU clock, read together. */
struct thread_moment {
  uint64_t time_us;
  uint64_t cpu_us;
};

struct thread_account {
  struct ledger *ledger;
  struct outbox *outbox;
  uint32_t thread;
  struct thread_moment charged; /* Up to where samples have been made. */
  struct context cpu_context;   /* The latest of each, or STACK_NONE. */
  struct context wait_context;
  struct context
      unpaused_context; /* The `cpu_context` at which it last paused the run, or STACK_NONE. */
  bool is_paused;       /* By its own last call. */
  bool ran_python;      /* At `cpu_context`. Its user sets this. */
  bool is_blocked;      /* At `wait_context`, when last seen. */
  uint64_t held_us;     /* Belongs to `wait_context`, and is sent when the wait ends. */
  uint64_t queued_us;   /* Belongs to the next CPU sample. */
  /* What the ledger had no room for. */
  uint64_t dropped_cpu_us;
  uint64_t dropped_wall_us;
  uint64_t dropped_count;
};

void thread_account_open(struct thread_account *account, struct ledger *ledger,
                         struct outbox *outbox, uint32_t thread, struct thread_moment start);

uint64_t thread_account_uncharged_cpu_us(const struct thread_account *account,
                                         struct thread_moment now);

/* Whether it was last seen to run no Python, both waiting and running. */
bool thread_account_is_native(const struct thread_account *account);

/* Time off the CPU that has no place yet. */
uint64_t thread_account_unexplained_us(const struct thread_account *account,
                                       struct thread_moment now);

/* A CPU sample. The one before gets at most `reach_us`: a sample that comes late was held up by the
 * very call that it finds. */
void thread_account_ran_at(struct thread_account *account, struct context context,
                           struct thread_moment now, uint64_t reach_us);

/* The thread is running, or could be. */
void thread_account_found_runnable(struct thread_account *account, struct thread_moment now);

/* Of the unexplained time, up to `queued_us` was spent waiting for a core. */
void thread_account_was_queued(struct thread_account *account, uint64_t queued_us,
                               struct thread_moment now);

void thread_account_found_blocked(struct thread_account *account, struct context context,
                                  struct thread_moment now);

/* Charges all the time up to now, to the latest stacks. */
void thread_account_settle(struct thread_account *account, struct thread_moment now);

/* Sends what is held, and lets go of the stacks, whose numbers are about to be void. */
void thread_account_drop_stacks(struct thread_account *account);

/* Sends what was dropped, as not sampled. True if nothing is left. */
bool thread_account_send_dropped(struct thread_account *account);

#endif
