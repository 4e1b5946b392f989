/* Gives each process of a run the call that ended it, once it is known how each has ended. Private
 * to the reader. A loader starts zeroed. */
#ifndef PROFPYTHON_MODEL_READING_END_CALL_LOADER_H
#define PROFPYTHON_MODEL_READING_END_CALL_LOADER_H

#include "profiler/model/profile.h"
#include "profiler/model/profile_error.h"
#include "profiler/model/reading/fold.h"

struct loaded_end_call;
struct run_loader;

struct end_call_loader {
  struct loaded_end_call *calls;
  size_t count;
  size_t capacity;
};

enum profile_error end_call_loader_add(struct run_loader *run, const struct record_event *event);
enum profile_error end_call_loader_finish(struct run_loader *run);

/* Comes before the processes are merged. False if memory ran out. */
bool end_call_loader_fold(struct run_loader *run, const struct fold *fold);

void end_call_loader_walk(struct end_call_loader *loader, struct block_walk *walk);

#endif
