/* What the kernel tells of a process's memory, and of its death. */
#ifndef PROFPYTHON_AGGREGATOR_MEMORY_MEMORY_VIEW_H
#define PROFPYTHON_AGGREGATOR_MEMORY_MEMORY_VIEW_H

#include "profiler/system/run_pipe.h"

struct resident_reading {
  uint64_t anonymous_bytes; /* Shared only through a fork. */
  uint64_t mapped_bytes;    /* Of files, and of shared memory. */
  uint64_t high_bytes;      /* The most that the two have ever come to. */
  uint32_t parent_pid;
};

struct sharing_reading {
  uint64_t private_bytes;
  uint64_t shared_bytes; /* Each page divided by the count of processes that have it. */
};

/* Both are false if the process is gone or cannot be seen. The second walks its page tables, which
 * takes some milliseconds for each gigabyte. */
bool memory_view_resident(uint32_t pid, struct resident_reading *reading);
bool memory_view_sharing(uint32_t pid, struct sharing_reading *reading);

/* The size of the pages that its page faults so far can have copied. 0 if unknown. */
uint64_t memory_view_faulted_bytes(uint32_t pid);

/* The signal that has just killed the process at the other end of the pipe, or 0. */
uint32_t memory_view_fatal_signal(uint32_t pid, run_pipe_t pipe);

/* How often the kernel has killed for want of memory. */
uint64_t memory_view_kill_count(void);

#endif
