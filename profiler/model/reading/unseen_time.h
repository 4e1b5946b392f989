/* Finds the CPU time that the kernel counted for a run's children, and that none of its processes
 * accounts for, by the rules under "Unseen time" in docs/profile-format.md. Private to the reader.
 */
#ifndef PROFPYTHON_MODEL_READING_UNSEEN_TIME_H
#define PROFPYTHON_MODEL_READING_UNSEEN_TIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One for each process of a run, at its number. Item 0 is not used. */
struct cpu_account {
  uint32_t parent;
  bool is_exec; /* It replaced its parent. */
  bool is_orphan;
  bool has_unknown_parent; /* Any process may have waited for it. */
  bool is_running;         /* It is certain that nobody has waited for it. */
  uint64_t time_us;        /* When the next two were read. */
  uint64_t own_us;
  uint64_t children_us;
  uint64_t earlier_us;   /* From before the run. Whoever waits for it gets this too. */
  uint64_t explained_us; /* Starts as 0. The part of `children_us` that is in other accounts. */
};

/* Changes the accounts. The sum of all their CPU times must not overflow. */
uint64_t unseen_time_us(struct cpu_account *accounts, size_t process_count);

#endif
