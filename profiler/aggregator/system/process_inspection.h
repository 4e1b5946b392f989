/* Finds out from outside whether a process is a Python, and what keeps it from being profiled. */
#ifndef PROFPYTHON_AGGREGATOR_SYSTEM_PROCESS_INSPECTION_H
#define PROFPYTHON_AGGREGATOR_SYSTEM_PROCESS_INSPECTION_H

#include "profiler/format/record.h"

/* The obstacle is OBSTACLE_NONE if the process has gone, or if nothing is seen to be wrong with
 * it, as with a Python that is still starting. The version stays empty. */
struct record_interpreter process_inspection_run(uint32_t pid);

#endif
