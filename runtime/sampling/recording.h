/* What one process has recorded and not yet sent, and the lock over it.
 *
 * The lock is also taken before any code object is freed. So while it is held, every frame that is
 * on a stack, and every sample in the queue, names code that is alive. Signal handlers never wait
 * for it, and nobody waits for the pipe while holding it. All functions here need it. */
#ifndef PROFPYTHON_SAMPLING_RECORDING_H
#define PROFPYTHON_SAMPLING_RECORDING_H

#include "runtime/accounting/await_account.h"
#include "runtime/native/thread_pools.h"
#include "runtime/sampling/sample_queue.h"
#include "runtime/system/lock.h"

/* Where short-lived threads with one start routine were last seen. */
struct brief_stacks {
  void *(*routine)(void *);
  struct context cpu_context;
  struct context wait_context;
};

struct recording {
  struct lock lock;
  uint64_t interval_us;
  uint64_t cpu_sample_count;
  uint64_t lost_sample_count;
  _Atomic uint64_t handler_cpu_us;
  struct brief_stacks brief;
  struct thread_table threads;
  struct sample_queue queue;
  struct await_account awaits;
  struct thread_pools pools;
  struct ledger ledger;
  struct outbox outbox;
  struct stack_table stacks;
};

/* Starts the stream with `hello`. What was not sent of an earlier one is dropped. */
void recording_start_stream(struct recording *recording, const struct record *hello);

/* For the thread itself. */
void recording_begin_thread(struct recording *recording, struct sampled_thread *thread,
                            struct thread_moment now);
void recording_end_thread(struct recording *recording, struct sampled_thread *thread,
                          struct thread_moment now);

/* As stack_table_intern, making room if need be, and counting what is lost. */
struct context recording_intern(struct recording *recording, const struct raw_stack *stack);

/* `delay_us` is the CPU time by which a timer was set to follow the last sample, or else 0. */
void recording_add_cpu_sample(struct recording *recording, struct sampled_thread *thread,
                              const struct raw_stack *stack, struct thread_moment moment,
                              uint64_t delay_us);

/* Stands for the pid of a child that a fork server is being asked for. */
#define RECORDING_HANDOVER UINT32_MAX

/* Notes where the calling thread, which may be NULL if it is not sampled, started a child. The one
 * function that needs no lock: it may run after vfork. */
void recording_queue_child(struct recording *recording, const struct sampled_thread *thread,
                           uint32_t pid);

/* Takes in the samples that handlers have queued. */
void recording_drain(struct recording *recording);

/* Moves samples, and the ends of threads, to the outbox. True if nothing is left. */
bool recording_flush(struct recording *recording);

#endif
