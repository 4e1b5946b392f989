/* Merges one run's threads and samples into the model, by the rules under "Samples" in
 * docs/profile-format.md. Private to the reader. A loader starts zeroed, but for `profile`.
 * Processes are named by the model's ids. */
#ifndef PROFPYTHON_MODEL_READING_SAMPLE_LOADER_H
#define PROFPYTHON_MODEL_READING_SAMPLE_LOADER_H

#include "profiler/model/reading/code_loader.h"
#include "profiler/model/reading/window_loader.h"

/* Bounds each number and the grand total, so that a few of them can be added without a check. */
#define PROFILE_MAX_NUMBER (UINT64_C(1) << 60)

enum {
  SAMPLE_LOADER_QUEUE_SIZE = 32
};

struct loaded_thread {
  uint32_t id;
  bool has_ended;
  struct stack_time last; /* The last sample that has wall time. */
};

struct queued_sample {
  uint32_t process;
  struct stack_time item;
};

struct sample_loader {
  struct profile *profile;
  struct time_window window;
  struct loaded_thread *threads; /* By the run's own number, less 1. */
  size_t thread_count;
  size_t thread_capacity;
  uint64_t latest_unix_us; /* As far as any thread's samples go. */
  /* With both, a worker's samples may get the labels of its tasks, so the loader keeps them all. */
  bool has_submissions;
  bool has_labels;
  /* Samples wait here while their sums are fetched: with many processes, most miss the cache. */
  struct queued_sample queue[SAMPLE_LOADER_QUEUE_SIZE];
  size_t queued_count;
};

static inline bool profile_add_to_grand_total(struct profile *profile, uint64_t number) {
  profile->grand_total += number;
  return number <= PROFILE_MAX_NUMBER && profile->grand_total <= PROFILE_MAX_NUMBER;
}

/* The model's id for the run's number of a thread, or 0. */
uint32_t sample_loader_thread_id(const struct sample_loader *loader, uint64_t number);

enum profile_error sample_loader_add_thread(struct sample_loader *loader, uint32_t process,
                                            uint64_t native_id, uint64_t start_unix_us);
enum profile_error sample_loader_add_samples(struct sample_loader *loader,
                                             const struct code_loader *code,
                                             const struct record_samples *record);
enum profile_error sample_loader_name_thread(struct sample_loader *loader,
                                             const struct record_thread_name *record);
enum profile_error sample_loader_end_thread(struct sample_loader *loader, uint64_t number);
enum profile_error sample_loader_add_awaits(struct sample_loader *loader,
                                            const struct code_loader *code, uint32_t process,
                                            const struct record_awaits *record);

/* Lets a thread that has no end wait on, until its process ended or else until `last_unix_us`. */
enum profile_error sample_loader_extend_wait(struct sample_loader *loader, size_t number,
                                             uint64_t last_unix_us);

/* Adds the samples in the queue to their processes' tables. */
enum profile_error sample_loader_drain(struct sample_loader *loader);

/* CPU time that the kernel counted, and no sample has. It is taken as spread evenly from
 * `since_unix_us` to the end of its process. */
struct remainder {
  const char *name; /* Of its placeholder frame. */
  enum activity activity;
  uint64_t since_unix_us;
  uint64_t cpu_us;
};

enum profile_error sample_loader_add_remainder(struct sample_loader *loader, uint32_t process,
                                               struct remainder remainder);

/* Nothing may be added to the process afterwards. */
enum profile_error sample_loader_seal(struct sample_loader *loader, uint32_t process);

/* Adds the span to the list if the profile keeps samples. */
enum profile_error sample_loader_keep_span(const struct sample_loader *loader,
                                           struct span_list *list, struct span span);

void sample_loader_walk(struct sample_loader *loader, struct block_walk *walk);

void sample_loader_free(struct sample_loader *loader);

#endif
