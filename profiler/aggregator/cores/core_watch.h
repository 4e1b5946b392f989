/* Records which cores a process may use. Programs pin themselves after they have started, so it
 * asks again whenever their CPU time has doubled. */
#ifndef PROFPYTHON_AGGREGATOR_CORES_CORE_WATCH_H
#define PROFPYTHON_AGGREGATOR_CORES_CORE_WATCH_H

#include "profiler/aggregator/writer/profile_writer.h"

/* Starts zeroed, but for `pid`. */
struct core_watch {
  uint32_t pid;
  uint32_t written_checksum;
  uint64_t due_cpu_us;
};

/* `process` is its number in the profile, and `cpu_us` what it has used so far. */
void core_watch_update(struct core_watch *watch, struct profile_writer *writer, uint32_t process,
                       uint64_t cpu_us);

#endif
