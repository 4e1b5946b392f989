/* Where the sources' observations end up. The sink names their stacks, hands them to the accounting
 * core, and puts the samples that come back in the stream. It decides nothing.
 *
 * Its lock also covers the stream, the thread table and the native frames, and is taken before any
 * code object is freed. So while it is held, every frame that is on a stack or in the queue names
 * code that is alive. Signal handlers and timed calls never wait for it, and nobody waits for the
 * pipe while holding it. Every function here but sink_start needs it. */
#ifndef PROFPYTHON_SINK_SINK_H
#define PROFPYTHON_SINK_SINK_H

#include "runtime/accounting/record_budget.h"
#include "runtime/native/native_sampling.h"
#include "runtime/sink/observation_queue.h"
#include "runtime/sink/task_sender.h"
#include "runtime/system/lock.h"

/* Fill in the pointers, zero the rest, and call sink_start. */
struct sink {
  struct observation_queue *queue;
  struct thread_table *threads;
  struct native_sampling *native;
  struct stream *stream;
  struct lock lock;
  struct process_account account;
  struct poll_schedule schedule;
  struct submission_series submissions;
  /* A signal handler sets these without the lock, the time last. The next sink_drain sends them. */
  _Atomic uint32_t interrupting_signal;
  _Atomic uint64_t interrupted_us;
  struct record_budget records; /* Needs no lock. */
};

void sink_start(struct sink *sink, uint64_t interval_us);

void sink_begin_thread(struct sink *sink, struct sampled_thread *thread, struct clock_reading now);

/* `last` is NULL for a thread that never began. */
void sink_end_thread(struct sink *sink, struct sampled_thread *thread,
                     const struct observation *last);

/* Takes in what threads have queued. */
void sink_drain(struct sink *sink);

/* Takes an observation that was made with the lock held. `stack` is NULL if none was read. */
void sink_observe(struct sink *sink, struct sampled_thread *thread, struct observation *observation,
                  struct raw_stack *stack);

/* Moves samples, and the ends of threads, to the outbox. True if nothing is left. */
bool sink_flush(struct sink *sink);

/* After sink_flush: tells the aggregator of the CPU time that polls have seen and no sample has
 * yet, in case the process is killed. */
void sink_send_tails(struct sink *sink);

/* For the stream's `on_renumber`. */
void sink_forget_contexts(struct sink *sink);

/* After stream_start: tells the new stream of the threads. */
void sink_announce_threads(struct sink *sink);

#endif
