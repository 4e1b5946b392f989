/* Merges one run's records into the model. Private to the reader. A loader starts zeroed, but for
 * `profile`. */
#ifndef PROFPYTHON_MODEL_READING_RUN_LOADER_H
#define PROFPYTHON_MODEL_READING_RUN_LOADER_H

#include "profiler/model/reading/end_call_loader.h"
#include "profiler/model/reading/folding.h"
#include "profiler/model/reading/label_loader.h"
#include "profiler/model/reading/last_stack_loader.h"
#include "profiler/model/reading/memory_loader.h"
#include "profiler/model/reading/sample_loader.h"
#include "profiler/model/reading/task_loader.h"
#include "profiler/model/reading/wait_loader.h"
#include "profiler/model/reading/window_loader.h"
#include "profiler/secrets/masker.h"

struct loaded_process;

struct run_loader {
  struct profile *profile;
  struct code_loader code;
  struct sample_loader samples;
  struct label_loader labels;
  struct end_call_loader end_calls;
  struct last_stack_loader last_stacks;
  struct memory_loader memory;
  struct wait_loader waits;
  struct task_loader tasks;
  struct masker masker;
  struct folding folding;
  struct recorded_block block;
  uint32_t earlier_process_count;   /* Those of the runs before this one. */
  struct loaded_process *processes; /* By the run's own number, less 1. */
  size_t process_count;
  size_t process_capacity;
  uint64_t checkpoint_us;
  bool is_format_1;
  bool has_work_ended;
  uint64_t unseen_children;
  uint64_t run_end_us;
  uint64_t latest_us; /* The latest time at which anything is known to have happened. */
};

/* The first record, and no other, is the header. Secrets are masked. */
enum profile_error run_loader_add(struct run_loader *loader, const struct record *record);

/* Adds the time that the records only imply. */
enum profile_error run_loader_finish(struct run_loader *loader, bool is_complete);

/* Visits its profile too, which holds no other run. The masker and the folding are left out. */
void run_loader_walk(struct run_loader *loader, struct block_walk *walk);

/* Makes a loader that can be finished while this one goes on. If memory ran out it gives false, and
 * `profile` is empty. */
bool run_loader_copy(const struct run_loader *loader, struct run_loader *copy,
                     struct profile *profile);

void run_loader_free(struct run_loader *loader);

#endif
