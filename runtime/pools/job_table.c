#include "runtime/pools/job_table.h"

#include "profiler/format/hash.h"

enum {
  JOB_BITS = 32
};

uint32_t job_table_add(struct job_table *table, uintptr_t future) {
  uint64_t hash = hash_add(0, future);
  _Atomic uint64_t *set = table->entries[hash % JOB_TABLE_SETS];
  size_t chosen = 0;
  for (size_t way = 0; way < JOB_TABLE_WAYS; way++) {
    if (set[way] >> JOB_BITS == hash >> JOB_BITS) {
      chosen = way;
      break;
    }
    chosen = (uint32_t)set[way] < (uint32_t)set[chosen] ? way : chosen;
  }
  atomic_store_explicit(&set[chosen], hash >> JOB_BITS << JOB_BITS | ++table->last_job,
                        memory_order_release);
  return table->last_job;
}

uint32_t job_table_find(const struct job_table *table, uintptr_t future) {
  uint64_t hash = hash_add(0, future);
  for (size_t way = 0; way < JOB_TABLE_WAYS; way++) {
    uint64_t entry = table->entries[hash % JOB_TABLE_SETS][way];
    if (entry >> JOB_BITS == hash >> JOB_BITS) {
      return (uint32_t)entry;
    }
  }
  return 0;
}
