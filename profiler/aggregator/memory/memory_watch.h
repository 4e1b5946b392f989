/* All that the aggregator does about memory: resident sizes, sampled allocations, and how processes
 * died. It lies in the family, and starts zeroed. */
#ifndef PROFPYTHON_AGGREGATOR_MEMORY_MEMORY_WATCH_H
#define PROFPYTHON_AGGREGATOR_MEMORY_MEMORY_WATCH_H

#include "profiler/aggregator/memory/heap_book.h"
#include "profiler/aggregator/memory/resident_watch.h"

struct session;

/* What the watch keeps in each member. */
struct member_death {
  uint32_t signal;
  uint32_t written_program;
};

struct memory_watch {
  struct profile_writer *writer; /* NULL unless it is running. */
  uv_timer_t timer;
  uint64_t period_ms;
  uint64_t rest_ms;        /* What the cost of the last look asks for. */
  enum resident_news news; /* Of the last look, when the run had had this many processes: */
  uint32_t process_count;
  struct resident_watch resident;
  struct heap_book heaps;
  uint64_t heaps_written_us;
  /* The kernel's count of kills for want of memory. */
  uint64_t counted_us;
  uint64_t kill_count;
  uint64_t unclaimed_kills;
};

void memory_watch_start(struct family *family, struct profile_writer *writer, uv_loop_t *loop);

/* Some process has been heard from. */
void memory_watch_hasten(struct family *family);

/* A `site`, `heap` or `reaped` record. False if it is nonsense, or memory ran out. */
bool memory_watch_take(struct session *session, const struct record *record);

/* After the session's end, while its pipe is still open. */
void memory_watch_end_session(struct session *session, run_pipe_t pipe);

/* Hands all that it knows to the writer. */
void memory_watch_write(struct family *family);

/* Writes for the last time, and frees all. Does nothing unless it is running. */
void memory_watch_stop(struct family *family);

#endif
