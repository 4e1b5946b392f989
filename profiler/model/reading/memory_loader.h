/* Merges one run's records of memory into the model. Private to the reader. A loader starts
 * zeroed. */
#ifndef PROFPYTHON_MODEL_READING_MEMORY_LOADER_H
#define PROFPYTHON_MODEL_READING_MEMORY_LOADER_H

#include "profiler/model/profile.h"
#include "profiler/model/profile_error.h"
#include "profiler/model/reading/fold.h"

struct loaded_heap;
struct run_loader;

struct memory_loader {
  struct loaded_heap *heaps; /* By the run's own number of the process, less 1. */
  size_t heap_count;
  size_t heap_capacity;
  uint64_t peak_serial;
  uint64_t flushed_unix_us;     /* Of the last pause or resumption that had everything written. */
  uint64_t earlier_total_bytes; /* The last total before the selected span. */
};

/* Passes over a record of any other type. */
enum profile_error memory_loader_add(struct run_loader *run, const struct record *record);

/* Gives each process its stacks. Labels are settled after that. */
enum profile_error memory_loader_finish(struct run_loader *run);

bool memory_loader_has_sites(const struct memory_loader *loader, size_t process);

/* The processes that it drops have no sites. */
void memory_loader_fold(struct memory_loader *loader, const struct fold *fold);

void memory_loader_walk(struct memory_loader *loader, struct block_walk *walk);

void memory_loader_free(struct memory_loader *loader);

#endif
