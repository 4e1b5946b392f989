/* Splits samples into the parts of their time, so that the parts add up to the JSON report's. A
 * stack's waiting is its wall time less its CPU time, but the two may come in different samples. */
#ifndef PROFPYTHON_REPORT_EXPORT_TIME_PARTS_H
#define PROFPYTHON_REPORT_EXPORT_TIME_PARTS_H

#include "profiler/report/export/source.h"
#include "profiler/report/export/tally.h"

/* Starts zeroed. */
struct time_parts {
  uint32_t process;
  struct tally unclaimed; /* That process's waiting, by context. */
};

/* Adds a thread's sample to `sums`, by measure, from MEASURE_PYTHON to MEASURE_GUESSED_WALL. Each
 * sample comes once, and those of one process together. False if memory ran out. */
bool time_parts_add(struct time_parts *parts, const struct export_source *source, uint32_t process,
                    struct stack_time sample, uint64_t *sums);

void time_parts_free(struct time_parts *parts);

/* The measure that a sample's CPU time counts for. MEASURE_CPU where the time is not split. */
enum measure export_running_measure(const struct export_source *source, struct stack_time item);

#endif
