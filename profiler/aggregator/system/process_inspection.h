/* Finds out from outside whether a process is a Python, and what keeps it from being profiled. */
#ifndef PROFPYTHON_AGGREGATOR_SYSTEM_PROCESS_INSPECTION_H
#define PROFPYTHON_AGGREGATOR_SYSTEM_PROCESS_INSPECTION_H

#include <ctype.h>
#include <stdbool.h>

#include "profiler/format/record.h"

/* The obstacle is OBSTACLE_NONE if the process has gone, or if nothing is seen to be wrong with
 * it, as with a Python that is still starting. The version stays empty. */
struct record_interpreter process_inspection_run(uint32_t pid);

/* Whether a file's name is `stem`, perhaps with a version or an extension: "python3.12". */
static inline bool process_inspection_is_named(const char *name, const char *stem) {
  size_t length = strlen(stem);
  return strncmp(name, stem, length) == 0 &&
         (strchr(". ", name[length]) != NULL || isdigit((unsigned char)name[length]));
}

#endif
