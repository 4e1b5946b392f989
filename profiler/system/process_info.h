/* What the kernel tells of a process. Allocates nothing, but briefly holds a descriptor. */
#ifndef PROFPYTHON_SYSTEM_PROCESS_INFO_H
#define PROFPYTHON_SYSTEM_PROCESS_INFO_H

#include <stdbool.h>
#include <stdint.h>

enum {
  PROCESS_INFO_SELF = 0
};

enum process_state {
  PROCESS_STATE_RUNNABLE,
  PROCESS_STATE_BLOCKED,
  PROCESS_STATE_STOPPED,
  PROCESS_STATE_DEAD, /* Ended, but not yet waited for. */
};

struct process_info {
  uint32_t pid;
  uint32_t parent_pid;
  /* Its start time, in the kernel's own unit. With the pid it names one process for good. */
  uint64_t birth;
  /* The CPU time of the descendants that it has waited for, in that same unit. */
  uint64_t children_cpu;
  enum process_state state;
  bool is_fork; /* It has executed no program since it was forked. */
};

/* False if there is no such process, or it cannot be seen. */
bool process_info_read(uint32_t pid, struct process_info *info);

/* The user that the process runs as. False too if it has ended, and on Windows. */
bool process_info_read_user(uint32_t pid, uint32_t *user);

#endif
