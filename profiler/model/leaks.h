/* Tells from how a process's lines grew which are likely leaks, by the rule in docs/memory.md.
 * Private to the reader. */
#ifndef PROFPYTHON_MODEL_LEAKS_H
#define PROFPYTHON_MODEL_LEAKS_H

#include "profiler/model/profile.h"
#include "profiler/model/profile_error.h"

struct line_growth;

/* The latest `growth` records of one process, summed by line. Starts zeroed. */
struct growth_table {
  uint64_t step_us;
  size_t point_count;
  struct intern_table keys;
  struct line_growth *lines; /* By key, less 1. */
  size_t line_capacity;
};

/* `stack` is the model's id of the site's. */
enum profile_error growth_table_add(struct growth_table *table, const struct profile *profile,
                                    uint32_t stack, const struct record_growth *record);

/* Sets `leak_bytes_per_s`. False if memory ran out. */
bool leaks_flag(const struct growth_table *table, const struct profile *profile,
                struct process_memory *memory);

void growth_table_walk(struct growth_table *table, struct block_walk *walk);

void growth_table_free(struct growth_table *table);

#endif
