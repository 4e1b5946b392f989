/* Numbers the jobs of a process's thread executors, which have no numbers of their own, by the
 * addresses of their futures. Its memory is fixed: it forgets the oldest. Starts zeroed. */
#ifndef PROFPYTHON_POOLS_JOB_TABLE_H
#define PROFPYTHON_POOLS_JOB_TABLE_H

#include <stdatomic.h>
#include <stdint.h>

enum {
  JOB_TABLE_SETS = 8192,
  JOB_TABLE_WAYS = 8,
};

struct job_table {
  uint32_t last_job;
  _Atomic uint64_t entries[JOB_TABLE_SETS][JOB_TABLE_WAYS]; /* A hash of the address, and a job. */
};

/* Gives the future the next number. Its callers take turns. */
uint32_t job_table_add(struct job_table *table, uintptr_t future);

/* 0 if it is not known. Any thread may ask, in a signal handler too. */
uint32_t job_table_find(const struct job_table *table, uintptr_t future);

#endif
