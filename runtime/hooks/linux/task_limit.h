/* The kernel counts sampler threads against the limits on processes, RLIMIT_NPROC and a control
 * group's pids.max. When the program cannot start a process or a thread, the run gives up all its
 * sampler threads, and the call is made again. Any program of the run may do this, whether or not
 * it is profiled. May run in a signal handler. */
#ifndef PROFPYTHON_HOOKS_LINUX_TASK_LIMIT_H
#define PROFPYTHON_HOOKS_LINUX_TASK_LIMIT_H

#include <stdbool.h>
#include <stdint.h>

/* The attempts at one call. Starts zeroed. */
struct task_limit_wait {
  uint64_t began_us;
  uint64_t last_held_us; /* When the run was last known to have a sampler thread. */
};

/* For a call that has ended with `error`. True, a little later, if it should be made again. Keeps
 * errno. */
bool task_limit_should_retry(struct task_limit_wait *wait, int error);

#endif
