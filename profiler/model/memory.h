/* What a run and its processes had in memory. All of these are empty when zeroed.
 *
 * Resident memory is the kernel's figure, and is in every profile. Allocations are sampled, and are
 * there only with --prof-memory. docs/memory.md says what each figure means. */
#ifndef PROFPYTHON_MODEL_MEMORY_H
#define PROFPYTHON_MODEL_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  MEMORY_SERIES_MAX_POINTS = 512,
  MEMORY_DEATH_TEXT_BYTES = 64,
};

struct profile;

struct memory_point {
  uint64_t unix_us;
  uint64_t bytes;
};

/* Points in time order. Each holds until the next, and the last until its process or run ends. A
 * long series is thinned, and keeps its highs. */
struct memory_series {
  struct memory_point *points;
  size_t count;
  size_t capacity;
  uint64_t spacing_us;      /* The spacing to which the points have been thinned, or 0. */
  struct memory_point peak; /* Of 0 bytes if nothing was measured. */
};

/* The allocations of one site. A stack may have several sites. */
struct stack_memory {
  uint32_t stack;
  uint32_t label;
  bool is_native; /* Not from one of Python's allocators. */
  uint64_t allocated_bytes;
  uint64_t peak_bytes;     /* Held at the run's peak. */
  uint64_t own_peak_bytes; /* Held at its process's peak. The same, if that was not recorded. */
  uint64_t live_bytes;     /* Held when the program ended, or was killed. */
  /* Above 0 if it is a likely leak: its part in how fast its line's holdings kept growing. */
  uint64_t leak_bytes_per_s;
};

/* How a process was killed. One that exited, or whose end nobody saw, has none of this. */
struct process_death {
  uint32_t signal;       /* By Linux's numbers, or 0. */
  bool is_out_of_memory; /* The kernel's out-of-memory killer was active at that time. */
};

struct process_memory {
  struct stack_memory *stacks;
  size_t stack_count;
  struct memory_series resident; /* With all the pages that it shares. */
  struct process_death death;
};

struct run_memory {
  struct memory_series resident; /* Of all its processes, with each shared page once. */
  struct memory_point held_peak; /* When its sampled allocations were at their most, and the sum. */
};

/* The most that was resident at once, over all runs. Of 0 bytes if nothing was measured. */
struct memory_point memory_resident_peak(const struct profile *profile);

/* For a report of one process: makes its own peak the one that `peak_bytes` is of. */
void memory_use_own_peak(struct process_memory *memory);

/* What was resident or held at that time. 0 before the first point. */
uint64_t memory_series_at(const struct memory_series *series, uint64_t unix_us);

/* Such as "killed by SIGSEGV" or "killed by SIGKILL (out of memory)". False if nothing is known. */
bool process_death_describe(struct process_death death, char text[MEMORY_DEATH_TEXT_BYTES]);

/* For the reader. False if memory ran out. */
bool memory_series_add(struct memory_series *series, struct memory_point point);

void process_memory_free(struct process_memory *memory);
void run_memory_free(struct run_memory *memory);

#endif
