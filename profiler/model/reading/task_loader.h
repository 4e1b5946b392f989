/* Merges one run's tasks into the model, and joins each with its submission, by the rules under
 * "Tasks" in docs/profile-format.md. Private to the reader. A loader starts zeroed. */
#ifndef PROFPYTHON_MODEL_READING_TASK_LOADER_H
#define PROFPYTHON_MODEL_READING_TASK_LOADER_H

#include "profiler/model/profile.h"
#include "profiler/model/profile_error.h"
#include "profiler/model/reading/fold.h"

struct run_loader;

struct loaded_task {
  struct profile_task task;
  uint64_t job;
};

struct loaded_worker {
  uint64_t key; /* Of its pool. */
  uint32_t thread;
  size_t last_task; /* The index of its latest row, plus 1. */
};

struct loaded_submission {
  uint64_t key; /* Of its pool. */
  uint64_t job;
  uint64_t count;
  uint64_t unix_us;
  uint64_t length_us;
  uint32_t thread;
  uint32_t stack;
  uint32_t label;
  uint32_t function;
  bool is_seen; /* Some task has one of its jobs. */
};

struct task_loader {
  struct loaded_worker *workers; /* By the run's number of the thread, less 1. Others are zeroed. */
  size_t worker_count;
  size_t worker_capacity;
  struct loaded_task *tasks;
  size_t task_count;
  size_t task_capacity;
  struct loaded_submission *submissions;
  size_t submission_count;
  size_t submission_capacity;
};

/* Takes `task`, `submission` and `worker`. */
enum profile_error task_loader_add(struct run_loader *run, const struct record *record);

/* Needs the ends of the run's threads, before they are cut to the window. */
enum profile_error task_loader_finish(struct run_loader *run);

/* These three are the steps of folding.h. The first has the labels of old tasks settled, and then
 * drops them and their submissions. A thread that is marked in `fold` keeps its last task. */
enum profile_error task_loader_settle(struct run_loader *run, const struct fold *fold);
void task_loader_mark_threads(const struct task_loader *loader, struct fold *fold);
void task_loader_fold(struct task_loader *loader, const struct fold *fold);

void task_loader_walk(struct task_loader *loader, struct block_walk *walk);

void task_loader_free(struct task_loader *loader);

#endif
