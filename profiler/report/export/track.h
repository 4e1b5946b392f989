/* Goes through the chosen processes track by track, and through a track sample by sample. A track
 * is a thread. It is a whole process for what belongs to no thread: await time, memory, and the
 * CPU time of a process that is not profiled. The profile must have kept its samples. */
#ifndef PROFPYTHON_REPORT_EXPORT_TRACK_H
#define PROFPYTHON_REPORT_EXPORT_TRACK_H

#include "profiler/report/export/source.h"

/* Starts zeroed, but for its measure. */
struct export_track {
  enum measure measure;
  uint32_t process;
  uint32_t thread;   /* 0 for a whole process. */
  uint64_t start_us; /* Like every time here, since the profile began. */
  uint64_t end_us;
  size_t position;
  uint64_t position_us;
};

struct export_sample {
  struct stack_time item; /* Has no time, if the measure is no thread's. */
  uint64_t amount;        /* In the track's measure. It may be 0. */
  uint64_t start_us;
};

static inline bool measure_is_of_threads(enum measure measure) {
  return measure < MEASURE_AWAIT;
}

/* Passes over tracks that have no samples. */
bool export_next_track(const struct export_source *source, struct export_track *track);

/* A thread's come in time order, and may have gaps between them. */
bool export_next_sample(const struct export_source *source, struct export_track *track,
                        struct export_sample *sample);

/* The sum of the samples that are still to come. */
uint64_t export_track_amount(const struct export_source *source, struct export_track track);

#endif
