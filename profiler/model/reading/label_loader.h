/* Settles the labels of one run once all its records are read, since a process may have samples
 * before it is known under which label it was started. Private to the reader. A loader starts
 * zeroed. */
#ifndef PROFPYTHON_MODEL_READING_LABEL_LOADER_H
#define PROFPYTHON_MODEL_READING_LABEL_LOADER_H

#include "profiler/model/profile.h"
#include "profiler/model/profile_error.h"
#include "profiler/model/reading/fold.h"

/* A thread asked a fork server for a process. */
struct handover {
  uint64_t unix_us;
  uint32_t process;
  uint32_t label;
  uint32_t stack;
};

struct label_loader {
  struct handover *handovers;
  size_t handover_count;
  size_t handover_capacity;
  uint32_t settled_count; /* The processes up to this id have their final `label`. */
  /* By the run's own number of a process, less 1: what the labels of tasks change in its stacks. */
  struct stack_time_table *changes;
  size_t change_count;
  size_t change_capacity;
};

/* False if memory ran out. */
bool label_loader_add_handover(struct label_loader *loader, struct handover handover);

/* Puts all that each process did inside the label under which it was started, or each task inside
 * that under which it was submitted, and then keeps only what has the selection's label. The run is
 * the last one, its processes are those from `first_process` on, and each one's `label` is so far
 * that of its start site. Also sets each one's `request_stack`. */
enum profile_error label_loader_finish(struct label_loader *loader, struct profile *profile,
                                       uint32_t first_process);

/* For folding.h: settles the labels of the processes that started before this time, and of the
 * workers' samples that ended before it. Those samples are then dropped. Needs the profile's tasks.
 */
enum profile_error label_loader_settle(struct label_loader *loader, struct profile *profile,
                                       uint64_t before_unix_us);

/* False if memory ran out. */
bool label_loader_fold(struct label_loader *loader, const struct fold *fold);

void label_loader_walk(struct label_loader *loader, struct block_walk *walk);

void label_loader_free(struct label_loader *loader);

#endif
