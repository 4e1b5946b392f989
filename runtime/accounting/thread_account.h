/* Divides one thread's life among contexts.
 *
 * The kernel's clocks say exactly how long the thread ran, and how long it did not. Observations
 * only say where. Two CPU samples share the CPU time between them. Time off the CPU stays unplaced
 * until an observation explains it: as a timed call, as a wait for a core, as a stop of the whole
 * process, or as a wait that a poll found. Nothing is charged that the clocks do not show, so the
 * samples of a settled account add up to them exactly.
 *
 * Its user serialises access. */
#ifndef PROFPYTHON_ACCOUNTING_THREAD_ACCOUNT_H
#define PROFPYTHON_ACCOUNTING_THREAD_ACCOUNT_H

#include "runtime/accounting/observation.h"
#include "runtime/accounting/tick_phase.h"

enum {
  /* Less time off the CPU than this is not worth a system call to explain. */
  ACCOUNT_NOTABLE_US = 250,
  /* A sampler thread that is less late may only have met a page fault during a fork. */
  ACCOUNT_LEAST_STOP_US = 100000,
  ACCOUNT_RECENT_WAITS = 6,
  ACCOUNT_WAKE_SITES = 32,
};

/* The latest contexts at which a thread ran and waited. */
struct latest_contexts {
  struct context cpu;
  struct context wait[WAIT_KIND_COUNT];
};

/* What the accounts of one process share. Fill in the first five fields, and zero the rest. */
struct process_account {
  uint64_t interval_us;
  uint64_t tick_us; /* The kernel's, by which a timer may be late. */
  void (*charge)(void *sink, const struct sample *sample);
  void *sink;
  bool has_late_clocks; /* The CPU clock of a running thread moves only at ticks. */

  uint64_t cpu_sample_count;
  uint64_t stopped_us;      /* An upper bound on the sum of the process's stops. */
  uint64_t last_stop_us;    /* A time within the latest one. */
  uintptr_t lender_routine; /* The start routine of the threads whose contexts these are: */
  struct latest_contexts lent;
  struct context lent_start; /* Where they ran before they first woke in step with the tick. */
  struct tick_phase wakes[ACCOUNT_WAKE_SITES]; /* By the stack that waited. */
};

/* Timed calls at one context, which are summed before they are charged. */
struct recent_wait {
  struct context context;
  uint64_t count;
  uint64_t wall_us;
  uint64_t core_wait_us; /* These two are parts of `wall_us`. */
  uint64_t cpu_us;
};

struct thread_account {
  struct process_account *process;
  uint32_t thread;
  uintptr_t routine; /* The same for threads that were started alike. */
  struct clock_reading start;
  struct clock_reading placed; /* Up to here time has a place, though some is not yet charged. */
  struct latest_contexts latest;
  uint64_t interrupted_us; /* Its latest OBSERVED_TIMER and OBSERVED_WAIT_END. */
  uint64_t returned_us;
  uint64_t steady_since_us; /* When it was last sampled in Python, or seen in another wait. */

  /* Running. */
  bool ran_python; /* At `latest.cpu`. */
  bool is_in_step; /* With the kernel's tick, at its latest wake-up. */
  bool was_in_kernel;
  struct tick_clocks ticks;  /* At its latest CPU sample. */
  struct clock_reading woke; /* From its latest ordinary timed call. */

  /* Waiting for a core. */
  uint64_t core_wait_us; /* Placed, and goes with the next CPU sample. */
  struct counter block_count;
  struct clock_reading block_counted;
  uint64_t queued_us;       /* As a poll last read it. */
  uint64_t owed_queued_us;  /* Run-queue time that is to be taken off later timed calls. */
  uint64_t known_queued_us; /* Placed since then on the evidence of `block_count`. */

  /* Blocked. */
  bool is_blocked; /* The latest poll found it at `latest.wait[blocked_kind]`. */
  enum wait_kind blocked_kind;
  uint64_t blocked_until_us; /* The time of the latest such poll. */
  uint64_t held_us;          /* Placed in that wait, and charged when it ends. */
  size_t recent_count;
  struct recent_wait recent[ACCOUNT_RECENT_WAITS];
  uint64_t polled_unexplained_us; /* What the latest poll could not explain. */
  uint64_t seen_stopped_us;

  /* Pauses. */
  bool is_paused;                  /* By its own last call. */
  struct context unpaused_context; /* Its `latest.cpu` when it last paused the run. */
};

/* Readers cut samples at these moments, so the thread that causes one ends its sample there. */
enum boundary {
  BOUNDARY_PAUSE,
  BOUNDARY_RESUME,
  BOUNDARY_MARK, /* What lies on either side may be reported without the other. */
};

/* The whole process was stopped for at most `length_us`. `time_us` lies within that stop. */
void process_account_note_stop(struct process_account *process, uint64_t time_us,
                               uint64_t length_us);

void thread_account_open(struct thread_account *account, struct process_account *process,
                         uint32_t thread, uintptr_t routine, struct clock_reading start);

/* False for a poll that the thread's own observations have overtaken, which is then ignored. */
bool thread_account_observe(struct thread_account *account, const struct observation *observation);

/* Charges the CPU time that no sample has placed, ahead of any wait or stop that is found later. */
void thread_account_settle_cpu(struct thread_account *account, struct clock_reading now);

/* Charges all time up to the observation, whose stack and kind are not used. Its unreported time
 * must have been taken from the thread's filter. */
void thread_account_settle(struct thread_account *account, const struct observation *last);

/* For a settled account. */
void thread_account_cross(struct thread_account *account, enum boundary boundary);

/* Charges the waits that are placed, and lets go of all contexts, whose stacks are about to be
 * numbered anew. */
void thread_account_forget_contexts(struct thread_account *account);

/* After thread_account_forget_contexts: the time at which the thread's next sample starts. */
uint64_t thread_account_charged_until_us(const struct thread_account *account);

uint64_t thread_account_unplaced_cpu_us(const struct thread_account *account, uint64_t cpu_us);

/* The time off the CPU that has no place yet, and was not spent in timed calls. */
uint64_t thread_account_unexplained_us(const struct thread_account *account,
                                       const struct observation *observation);

/* Whether it was last seen to run no Python, both waiting and running. */
bool thread_account_is_native(const struct thread_account *account);

/* Whether ticks would give a false picture of what it does at this reading of its CPU clock. */
bool thread_account_is_in_step(const struct thread_account *account, uint64_t cpu_us);

/* For a poll that cannot see the thread's instruction: whether to take it for the kernel's. */
bool thread_account_guess_in_kernel(const struct thread_account *account,
                                    const struct observation *observation);

#endif
