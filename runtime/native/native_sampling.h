/* Adds to a sample what lies outside Python: the library whose thread it is, and with --prof-native
 * the native frames. docs/native.md has the whole. Functions need the recording's lock, except
 * where noted. */
#ifndef PROFPYTHON_NATIVE_NATIVE_SAMPLING_H
#define PROFPYTHON_NATIVE_NATIVE_SAMPLING_H

#include "runtime/sampling/recording.h"

/* Before the first sample of a process, a forked one too. Without the memory for them, there are no
 * native frames. */
void native_sampling_start(bool wants_frames);

/* For the signal handler, without the lock, once it has walked and classed the sample's stack. */
void native_sampling_capture(struct recording *recording, struct queued_sample *sample,
                             const struct interruption *interruption);

/* These two take the context that `stack` has just been given, and return the one to charge. The
 * second is for the hidden thread, which has found the thread blocked. */
struct context native_sampling_refine_run(struct recording *recording,
                                          struct sampled_thread *thread,
                                          const struct raw_stack *stack, struct context context,
                                          uint64_t time_us);
struct context native_sampling_refine_wait(struct recording *recording,
                                           struct sampled_thread *thread, struct raw_stack *stack,
                                           struct context context);

/* For the hidden thread, after a round of looks. It borrows the stack's window. */
void native_sampling_tick(struct recording *recording, struct raw_stack *scratch);

#endif
