/* The samples of one track, placed as the Chrome trace shows them.
 *
 * Each frame that a sample does not share with the one before begins a slice, and a viewer holds
 * only so many. If the trace would have more, each track is cut into windows of time, and the
 * samples of a window are sorted by stack, as in a flame graph. No sample or frame is lost, so
 * every total stays; a sample only moves within its window. */
#ifndef PROFPYTHON_REPORT_EXPORT_CHROME_SAMPLES_H
#define PROFPYTHON_REPORT_EXPORT_CHROME_SAMPLES_H

#include "profiler/report/export/track.h"

struct chrome_sample {
  struct stack_time item;
  uint64_t start_us;
  uint64_t end_us;
  uint64_t rank;         /* What a window is sorted by. */
  uint32_t frame_count;  /* With its labels. */
  uint32_t shared_count; /* Of outer frames whose slices go on from the sample before. */
};

/* Starts zeroed, but for the source. */
struct chrome_samples {
  struct export_source *source;
  uint64_t window_us; /* 0 if all samples stay in time order. */
  struct chrome_sample *items;
  size_t count;
  size_t capacity;
  size_t slice_count;
  uint32_t *ranks;     /* By stack. */
  uint32_t *functions; /* The frames of the last sample that was placed. */
  size_t function_capacity;
};

/* Finds the shortest window with which a viewer can hold the trace. False if memory ran out. */
bool chrome_samples_choose_window(struct chrome_samples *samples);

/* Fills `items`. False if memory ran out. */
bool chrome_samples_load(struct chrome_samples *samples, struct export_track track);

void chrome_samples_free(struct chrome_samples *samples);

#endif
