/* The first source of samples: a thread's CPU timer has expired, and it reads its own stack. Both
 * functions run in its signal handler, without the lock. */
#ifndef PROFPYTHON_SAMPLING_TIMER_SOURCE_H
#define PROFPYTHON_SAMPLING_TIMER_SOURCE_H

#include "runtime/sampling/recording.h"

/* Queues a sample. Returns its moment. */
struct thread_moment timer_source_sample(struct recording *recording, struct sampled_thread *thread,
                                         const struct interruption *interruption);

/* Counts the handler's cost since `start`. Returns the CPU time until the next sample. */
uint64_t timer_source_finish(struct recording *recording, struct sampled_thread *thread,
                             struct thread_moment start);

#endif
