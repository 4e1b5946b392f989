/* The loop of the hidden thread. In each round it takes in the observations that threads have
 * queued, polls those that are due, and sends. It never takes the GIL.
 *
 * Where a limit on threads leaves no room for it, the program's threads send their own
 * observations, and serve their own requests. Polls then come only with a request. */
#ifndef PROFPYTHON_SAMPLER_SAMPLER_H
#define PROFPYTHON_SAMPLER_SAMPLER_H

#include "runtime/sampler/rest.h"
#include "runtime/sources/poll_source.h"
#include "runtime/sources/task_scan.h"
#include "runtime/stream/connection.h"
#include "runtime/stream/exit_summary.h"

enum sampler_request {
  SAMPLER_NO_REQUEST = 0,
  SAMPLER_FLUSH,   /* Send everything, and carry on. */
  SAMPLER_EXEC,    /* Send everything, and carry on in case the exec fails. */
  SAMPLER_STAY,    /* Say that the exec has failed, and carry on. */
  SAMPLER_SUSPEND, /* Send everything and end the thread, until it is started again. */
  SAMPLER_EXIT,    /* Send everything, fetch the root's summary, and end the thread. */
  SAMPLER_SUSPENDED,
  SAMPLER_ENDED,
};

/* Starts zeroed. */
struct sampler {
  struct sink *sink;
  /* NULL, or adds a round of another part's records to the outbox, with the sink's lock held. True
   * unless some are left. */
  bool (*add_records)(bool is_last);
  void (*on_over)(void); /* Called once, when the run's duration is over and all is sent. */
  _Atomic uint64_t observing_cpu_us; /* What the program's threads have spent on observations. */
  struct record hello;
  atomic_bool has_thread;
  atomic_bool is_over; /* It sends no more, and has no thread. */
  atomic_bool has_tried_to_send;
  atomic_uint request; /* Whoever sets it has the sampler to itself. */
  atomic_uint wake_count;
  _Atomic uint64_t next_round_us;
  uint64_t usage_sent_us;
  uint64_t earlier_cpu_us; /* Used before the thread was suspended. */
  struct connection connection;
  struct rest rest;
  struct poll_source polls;
  struct task_scan_sink task_sink;
  struct task_scan tasks;
  struct await_account awaits;
  struct exit_summary summary;
  bool has_exit_status; /* These two are set before a request to exit. */
  uint32_t exit_status;
};

/* Starts the stream. The caller has the sink to itself. */
void sampler_init(struct sampler *sampler, struct sink *sink, const struct run_settings *settings,
                  const struct record_hello *hello);

/* At first, and after a suspension. */
void sampler_start(struct sampler *sampler);

/* Returns once the `hello` is in the pipe, or else in bounded time. May run after vfork. */
void sampler_await_hello(const struct sampler *sampler);

/* There is news: makes sure of a round within two intervals. May run in a signal handler. */
void sampler_nudge(struct sampler *sampler);

/* For a thread that has just queued an observation, perhaps in a signal handler. It takes that in
 * if the lock is free, and wakes the sampler only if it must. With `secures`, it sees to it that a
 * kill loses no more than two intervals. */
void sampler_take_in(struct sampler *sampler, bool secures);

/* With the lock: sees to it that a kill does not lose what is in the outbox. */
void sampler_secure_outbox(struct sampler *sampler);

/* Returns once it is done, or else false, in bounded time. Not with the lock held. */
bool sampler_request(struct sampler *sampler, enum sampler_request request);

#endif
