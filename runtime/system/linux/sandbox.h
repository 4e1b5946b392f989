/* Which of the less usual system calls this process may make. A seccomp filter can answer one with
 * SIGKILL, so under a filter each is first tried in a child. */
#ifndef PROFPYTHON_SYSTEM_LINUX_SANDBOX_H
#define PROFPYTHON_SYSTEM_LINUX_SANDBOX_H

#include <stdbool.h>
#include <sys/syscall.h>

#include "profiler/system/linux/kernel.h"

enum sandbox_call {
  SANDBOX_READ_MEMORY,
  SANDBOX_CLOSE_RANGE,
  SANDBOX_UNSHARE,
  SANDBOX_TIMERS,
  SANDBOX_AFFINITY,
  SANDBOX_MINCORE,
  SANDBOX_FILE_STATUS, /* All that tell what a descriptor is open on. */
  SANDBOX_WAITID,
  SANDBOX_SCHEDULING,
  SANDBOX_CALL_COUNT,
};

/* The first call of either does the trials, and so must come while the process has one thread. For
 * that moment its files in /proc are closed to others. Later calls may run in a signal handler. */
bool sandbox_allows(enum sandbox_call call);
bool sandbox_has_filter(void);

/* Notes that a call was refused after all. */
void sandbox_forbid(enum sandbox_call call);

/* A filter that the program installs itself cannot be tried out, so it forbids all these calls. */
void sandbox_note_late_filter(void);
bool sandbox_has_late_filter(void);

#endif
