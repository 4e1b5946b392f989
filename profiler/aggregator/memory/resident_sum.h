/* Adds up the resident memory of processes, with each shared page once.
 *
 * Only a survey of their page tables says what they share, and that is too dear for every poll. So
 * the sum is that of the last survey, with what each process has gained or lost since. Gains in
 * anonymous pages are private. Those in mapped pages are taken to be the same pages in all. This is
 * arithmetic only. */
#ifndef PROFPYTHON_AGGREGATOR_MEMORY_RESIDENT_SUM_H
#define PROFPYTHON_AGGREGATOR_MEMORY_RESIDENT_SUM_H

#include "profiler/aggregator/memory/memory_view.h"

struct resident_process {
  struct resident_reading present;
  /* At the last survey. Until then: what it is taken to have from others, and nothing private. */
  struct resident_reading surveyed;
  uint64_t private_bytes;
};

/* Starts zeroed, but for what the last survey found shared. */
struct resident_sum {
  uint64_t shared_bytes;
  uint64_t private_bytes;
  uint64_t mapped_gain_bytes;
  uint64_t largest_bytes;
  uint64_t plain_bytes;
};

static inline uint64_t resident_reading_bytes(const struct resident_reading *reading) {
  return reading->anonymous_bytes + reading->mapped_bytes;
}

void resident_sum_add(struct resident_sum *sum, const struct resident_process *process);
uint64_t resident_sum_bytes(const struct resident_sum *sum);

#endif
