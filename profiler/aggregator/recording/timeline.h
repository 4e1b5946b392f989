/* The samples of one thread on their way to the profile. They keep their order, neighbours with the
 * same context become one, and a batch shares one record. */
#ifndef PROFPYTHON_AGGREGATOR_RECORDING_TIMELINE_H
#define PROFPYTHON_AGGREGATOR_RECORDING_TIMELINE_H

#include "profiler/aggregator/writer/profile_writer.h"

struct sample {
  uint32_t context;
  uint64_t cpu_us;
  uint64_t wall_us;
};

/* Zeroed but for `id` and `end_us`, it is empty. */
struct timeline {
  uint32_t id;                  /* The thread's number in the profile. */
  uint32_t parked_id;           /* Instead, while it waits for the next thread to continue it. */
  bool is_shared;               /* It has been parked. */
  uint64_t end_us;              /* Where its samples end, in the profile's time. */
  struct sample last;           /* The last sample with wall time, which a reader would extend. */
  struct sample tail;           /* CPU time that is not yet in a sample. The caller sets it. */
  struct record_wait open_wait; /* The caller's too. Its times are monotonic. */
  uint64_t *values;
  size_t value_count;
  size_t value_capacity;
};

void timeline_add(struct timeline *timeline, struct profile_writer *writer, struct sample sample);

void timeline_write(struct timeline *timeline, struct profile_writer *writer);

/* Writes all, the tail too, and frees the timeline's memory. It may still be added to. */
void timeline_settle(struct timeline *timeline, struct profile_writer *writer);

/* Settles a thread that has ended, but leaves its record open, with time passing uncounted. */
void timeline_park(struct timeline *timeline, struct profile_writer *writer);

/* Gives a parked timeline to a thread that began at `start_us`, in the profile's time. */
void timeline_continue(struct timeline *timeline, struct profile_writer *writer, uint64_t start_us);

#endif
