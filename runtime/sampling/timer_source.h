/* The first source of samples: a thread's CPU timer has expired, and it reads its own stack. */
#ifndef PROFPYTHON_SAMPLING_TIMER_SOURCE_H
#define PROFPYTHON_SAMPLING_TIMER_SOURCE_H

#include "runtime/sampling/recording.h"

/* Runs in a signal handler, without the lock. Returns the CPU time until the next sample. */
uint64_t timer_source_sample(struct recording *recording, struct sampled_thread *thread);

#endif
