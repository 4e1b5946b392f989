/* The loop of the hidden thread: at each tick it takes in the handlers' samples, looks at the other
 * threads, and sends. It never takes the GIL. */
#ifndef PROFPYTHON_SAMPLING_SAMPLER_H
#define PROFPYTHON_SAMPLING_SAMPLER_H

#include "runtime/sampling/look_source.h"
#include "runtime/sources/task_scan.h"
#include "runtime/stream/connection.h"
#include "runtime/stream/farewell.h"

enum sampler_request {
  SAMPLER_NO_REQUEST = 0,
  SAMPLER_FLUSH,   /* Send everything, and carry on. */
  SAMPLER_EXEC,    /* Send everything, and carry on in case the exec fails. */
  SAMPLER_STAY,    /* Say that the exec has failed, and carry on. */
  SAMPLER_SUSPEND, /* Send everything and end the thread, until it is started again. */
  SAMPLER_EXIT,    /* Send everything, take the root's leave, and end the thread. */
  SAMPLER_SUSPENDED,
  SAMPLER_ENDED,
};

/* Starts zeroed. */
struct sampler {
  struct recording *recording;
  struct record hello;
  atomic_uint request;
  atomic_uint wake_count;
  _Atomic uint64_t next_tick_us;
  atomic_bool is_relaxed; /* It leaves it to handlers to keep their samples safe. */
  uint64_t usage_sent_us;
  uint64_t earlier_cpu_us; /* Used before the thread was suspended. */
  struct connection connection;
  struct look_source looks;
  struct task_scan tasks;
  struct farewell farewell;
};

/* Starts the stream. The caller has the recording to itself. */
void sampler_init(struct sampler *sampler, struct recording *recording,
                  const struct run_settings *settings, const struct record_hello *hello);

/* At first, and after a suspension. */
bool sampler_start(struct sampler *sampler);

/* There is news: makes sure of a tick within two intervals. May run in a signal handler. */
void sampler_nudge(struct sampler *sampler);

/* For the handler that has just queued a sample of `thread`: sees to it that a kill loses no more
 * than two intervals. */
void sampler_secure_sample(struct sampler *sampler, const struct sampled_thread *thread);

/* With the lock: sees to it that a kill does not lose what is in the outbox. */
void sampler_secure_outbox(struct sampler *sampler);

/* Returns once it is done, or else false, in bounded time. Not with the lock held. */
bool sampler_request(struct sampler *sampler, enum sampler_request request);

#endif
