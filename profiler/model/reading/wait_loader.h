/* Merges one run's waits into the model, and joins each with its other side, by the rules under
 * "Waits" in docs/profile-format.md. Private to the reader. A loader starts zeroed. */
#ifndef PROFPYTHON_MODEL_READING_WAIT_LOADER_H
#define PROFPYTHON_MODEL_READING_WAIT_LOADER_H

#include "profiler/model/profile.h"
#include "profiler/model/profile_error.h"
#include "profiler/model/reading/fold.h"

struct run_loader;

/* A `wait` record, or a `blockers` record on its way to the wait with the same thread and start. */
struct loaded_wait {
  struct profile_wait wait;
  uint64_t order;
  bool is_wait;
  bool has_blockers;
  /* A later record has named nobody, as for a lock that was just released. If the wait then ends,
   * the list before that says more. */
  bool has_lost_blockers;
};

struct loaded_release {
  uint64_t key;
  uint64_t unix_us;
  uint64_t held_since_unix_us;
  uint32_t thread;
  uint32_t tid;
  uint32_t stack;
};

struct loaded_alias {
  uint64_t release_key;
  uint64_t wait_key;
};

struct loaded_target {
  enum target_kind kind;
  uint32_t name;
};

struct wait_loader {
  struct loaded_target *targets;
  size_t target_count;
  size_t target_capacity;
  struct loaded_wait *waits;
  size_t wait_count;
  size_t wait_capacity;
  struct loaded_release *releases;
  size_t release_count;
  size_t release_capacity;
  struct loaded_alias *aliases;
  size_t alias_count;
  size_t alias_capacity;
  size_t blocker_count;
  uint64_t record_count;
};

/* Takes `wait_target`, `wait`, `release`, `blockers` and `key_aliases`. */
enum profile_error wait_loader_add(struct run_loader *run, const struct record *record);

/* Needs the ends of the run's threads, before they are cut to the window. */
enum profile_error wait_loader_finish(struct run_loader *run);

void wait_loader_fold(struct wait_loader *loader, const struct fold *fold);

void wait_loader_walk(struct wait_loader *loader, struct block_walk *walk);

void wait_loader_free(struct wait_loader *loader);

#endif
