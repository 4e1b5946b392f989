/* What `wait4` tells a parent about the end of a child. May run in a signal handler. */
#ifndef PROFPYTHON_SYSTEM_LINUX_CHILD_END_H
#define PROFPYTHON_SYSTEM_LINUX_CHILD_END_H

#include <sys/resource.h>
#include <sys/wait.h>

#include "profiler/format/record.h"
#include "profiler/system/clock.h"

static inline uint64_t rusage_cpu_us(const struct rusage *usage) {
  return (uint64_t)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * US_PER_S +
         (uint64_t)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec);
}

static inline struct record_reaped child_end_describe(pid_t child, int status,
                                                      const struct rusage *usage) {
  return (struct record_reaped){.pid = (uint64_t)child,
                                .signal = WIFSIGNALED(status) ? (uint64_t)WTERMSIG(status) : 0,
                                .time_us = clock_monotonic_us(),
                                .cpu_us = rusage_cpu_us(usage),
                                .exit_status =
                                    WIFEXITED(status) ? (uint64_t)WEXITSTATUS(status) : 0};
}

#endif
