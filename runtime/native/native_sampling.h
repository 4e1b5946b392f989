/* Adds to a sample what lies outside Python: the library whose thread it is, and with --prof-native
 * the native frames. docs/internals.md has the whole. Functions need the sink's lock, except
 * where noted. */
#ifndef PROFPYTHON_NATIVE_NATIVE_SAMPLING_H
#define PROFPYTHON_NATIVE_NATIVE_SAMPLING_H

#include "runtime/native/thread_pools.h"
#include "runtime/stream/stream.h"

/* Fill in the first three fields, zero the rest, and call native_sampling_start. */
struct native_sampling {
  struct stream *stream;
  struct thread_table *threads;
  struct poll_schedule *schedule;
  struct native_frames *frames; /* NULL without --prof-native. */
  struct thread_pools pools;
};

/* Makes room for so many stacks to be captured at once. With none, or without the memory for them,
 * there are no native frames. */
void native_sampling_start(struct native_sampling *native, size_t capture_count);

/* For a forked child, whose copy this is. */
void native_sampling_discard(struct native_sampling *native);

/* These two are for the thread itself, without the lock, once it has walked and classed its stack.
 * The capture numbered `index` must stay the caller's until the stack has been refined. */
void native_sampling_capture_run(struct native_sampling *native, size_t index,
                                 const struct sampled_thread *thread, struct raw_stack *stack,
                                 const struct interruption *interruption, uint64_t time_us);
void native_sampling_capture_call(struct native_sampling *native, size_t index,
                                  const struct sampled_thread *thread, struct raw_stack *stack,
                                  const struct call_site_state *site);

/* These three take the context that `stack` has just been given, and return the one to charge. The
 * last is for the hidden thread, which has found the thread blocked. */
struct context native_sampling_refine_run(struct native_sampling *native,
                                          struct sampled_thread *thread,
                                          const struct raw_stack *stack, struct context context,
                                          uint64_t time_us);
struct context native_sampling_refine_call(struct native_sampling *native,
                                           const struct sampled_thread *thread,
                                           const struct raw_stack *stack, struct context context);
struct context native_sampling_refine_blocked(struct native_sampling *native,
                                              const struct sampled_thread *thread,
                                              struct raw_stack *stack, struct context context);

/* For the hidden thread, after a round of polls. It borrows the stack's window. */
void native_sampling_tick(struct native_sampling *native, struct raw_stack *scratch);

#endif
