/* Follows one run's records to the last stacks that last_stack.h describes. Private to the reader.
 * A loader starts zeroed. Processes and threads go by the run's own numbers, which the caller has
 * checked.
 *
 * The wall times of samples place them only roughly. So the stack at an interruption is the last
 * one that comes before it in the file. */
#ifndef PROFPYTHON_MODEL_READING_LAST_STACK_LOADER_H
#define PROFPYTHON_MODEL_READING_LAST_STACK_LOADER_H

#include "profiler/containers/block_walk.h"
#include "profiler/model/last_stack.h"
#include "profiler/model/profile_error.h"
#include "profiler/model/reading/fold.h"

struct run_loader;
struct followed_process;
struct followed_thread;

struct last_stack_loader {
  struct followed_process *processes; /* Both by number, less 1. They grow when they are used. */
  size_t process_count;
  size_t process_capacity;
  struct followed_thread *threads;
  size_t thread_count;
  size_t thread_capacity;
  bool has_interruptions;
};

/* Takes samples that the sample loader has just taken. */
enum profile_error last_stack_loader_add_samples(struct run_loader *loader,
                                                 const struct record_samples *record);
enum profile_error last_stack_loader_add_suspended(struct run_loader *loader,
                                                   const struct record_suspended *record);

/* The process has handled this signal or, for 0, has died. */
enum profile_error last_stack_loader_interrupt(struct run_loader *loader, uint64_t process,
                                               uint64_t time_us, uint32_t signal);
void last_stack_loader_set_stopped(struct run_loader *loader, uint64_t process, uint64_t time_us,
                                   bool is_stopped);

/* Once the waits are joined, and before the ends of processes are cut to the span. */
enum profile_error last_stack_loader_finish(struct run_loader *loader);

void last_stack_loader_fold(struct last_stack_loader *loader, const struct fold *fold);

void last_stack_loader_walk(struct last_stack_loader *loader, struct block_walk *walk);

void last_stack_loader_free(struct last_stack_loader *loader);

#endif
