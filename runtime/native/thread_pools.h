/* The threads that libraries start for themselves, and the Python lines that they work for.
 *
 * A pool is all such threads of one library. Its caller is a Python thread that waits inside that
 * library, or else the one that was last seen running there. Until a pool uses CPU time, none of
 * this does any work. Starts zeroed. It needs the sink's lock, except where noted. */
#ifndef PROFPYTHON_NATIVE_THREAD_POOLS_H
#define PROFPYTHON_NATIVE_THREAD_POOLS_H

#include "runtime/native/library_table.h"
#include "runtime/native/machine.h"
#include "runtime/python/raw_stack.h"
#include "runtime/threads/thread_table.h"

enum {
  THREAD_POOLS_CAPACITY = 32 /* One bit each. */
};

/* A Python stack, by numbers that hold for one generation of the stack table. */
struct pool_caller {
  uint32_t generation;
  uint32_t stack;
  uint32_t label;
};

struct thread_pool {
  const struct library *library;
  struct pool_caller caller;
  uint64_t called_us; /* When that was last seen inside the library. */
  uint32_t last_waiter;
};

/* The latest wait of a Python thread. */
struct pool_waiter {
  struct pool_caller caller;
  uint32_t pools;         /* Whose libraries it is inside. */
  uint32_t checked_count; /* Of the pools that there were when that was found. */
  uint64_t cpu_ns;
  uintptr_t entry_address;
};

struct thread_pools {
  atomic_uint count;
  _Atomic uint64_t busy_until_us;
  struct thread_pool pools[THREAD_POOLS_CAPACITY];
  struct pool_waiter waiters[CPU_TIMER_MAX_SLOTS];
};

/* Needs no lock. */
bool thread_pools_are_busy(const struct thread_pools *pools, uint64_t time_us);

/* The pools whose libraries a thread is inside, below the interpreter's frame at `entry_address`.
 * Needs no lock, and may run in a signal handler. */
uint32_t thread_pools_find_called(const struct thread_pools *pools,
                                  const struct machine_state *machine, uintptr_t entry_address,
                                  char window[RAW_STACK_WINDOW_BYTES]);

void thread_pools_note_caller(struct thread_pools *pools, uint32_t called,
                              struct pool_caller caller, uint64_t time_us);

/* For the hidden thread: finds out in which libraries the waiting threads are. */
void thread_pools_check_waiters(struct thread_pools *pools, const struct thread_table *threads,
                                char window[RAW_STACK_WINDOW_BYTES]);

/* For a CPU sample of a thread that runs no Python. NULL if its library is unknown. */
struct thread_pool *thread_pools_join(struct thread_pools *pools,
                                      const struct sampled_thread *thread);

/* Zeroed if it cannot be told. It asks for the polls that would tell next time. */
struct pool_caller thread_pools_find_caller(struct thread_pools *pools, struct thread_pool *pool,
                                            struct thread_table *threads,
                                            struct poll_schedule *schedule, uint64_t time_us);

#endif
