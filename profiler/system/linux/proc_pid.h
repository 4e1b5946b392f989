/* /proc names processes as the pid namespace that mounted it does, and that need not be the
 * caller's: see `unshare --pid --fork`. These translate. They allocate nothing, but briefly hold
 * two descriptors. */
#ifndef PROFPYTHON_SYSTEM_LINUX_PROC_PID_H
#define PROFPYTHON_SYSTEM_LINUX_PROC_PID_H

#include <stdbool.h>
#include <stdint.h>

enum {
  PROC_PID_PATH_SIZE = 64
};

/* Whether /proc has other numbers than the caller, or does not show it at all. */
bool proc_pid_is_foreign(void);

/* The number in /proc of a process, or of a thread. It is 0, which names no folder, if there is no
 * such process or the kernel is too old to tell. */
uint32_t proc_pid_of(uint32_t pid);
uint32_t proc_pid_of_thread(uint32_t native_id);

/* The other way round. 0 for a process outside the caller's namespace. */
uint32_t proc_pid_to_own(uint32_t proc_pid);

/* Such as "/proc/12/status". */
void proc_pid_path(uint32_t pid, const char *name, char path[PROC_PID_PATH_SIZE]);

#endif
