/* All that the aggregator does about memory: resident sizes, sampled allocations, and how processes
 * died. It starts zeroed. */
#ifndef PROFPYTHON_AGGREGATOR_MEMORY_MEMORY_WATCH_H
#define PROFPYTHON_AGGREGATOR_MEMORY_MEMORY_WATCH_H

#include "profiler/aggregator/memory/heap_book.h"
#include "profiler/aggregator/memory/resident_watch.h"

struct memory_watch {
  struct profile_writer *writer; /* NULL unless it is running. */
  struct process_table *processes;
  uv_timer_t timer;
  uint64_t period_ms;
  uint64_t rest_ms;        /* The least pause that the cost of the last poll calls for. */
  enum resident_news news; /* What the last poll found. */
  uint32_t process_count;  /* In the profile, at the last poll. */
  struct resident_watch resident;
  struct heap_book heaps;
  uint64_t heaps_written_us;
  /* The kernel's count of kills for want of memory. */
  uint64_t counted_us;
  uint64_t kill_count;
  uint64_t unclaimed_kills;
};

void memory_watch_start(struct memory_watch *watch, struct process_table *processes,
                        uv_loop_t *loop);

/* Some process has been heard from, so the next poll should not be far off. */
void memory_watch_hasten(struct memory_watch *watch);

/* Records the signal that killed the process, once both the signal and its end are known. */
void memory_watch_write_death(struct memory_watch *watch, struct tracked_process *process);

/* The process's session has ended, and its pipe is still open. */
void memory_watch_end_session(struct memory_watch *watch, struct tracked_process *process);

/* Hands all that it knows to the writer. */
void memory_watch_write(struct memory_watch *watch);

/* Writes for the last time, and frees all. Does nothing unless it is running. */
void memory_watch_stop(struct memory_watch *watch);

#endif
