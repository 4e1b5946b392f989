/* What several folders need of Windows, in the project's own terms. */
#ifndef PROFPYTHON_SYSTEM_WINDOWS_NATIVE_API_H
#define PROFPYTHON_SYSTEM_WINDOWS_NATIVE_API_H

#include <stdbool.h>
#include <stdint.h>
#include <windows.h>

enum {
  FILETIME_UNITS_PER_US = 10
};

static inline uint64_t filetime_units(FILETIME time) {
  return (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

/* In FILETIME's units. The clocks move in steps of the scheduler's tick. */
struct native_times {
  uint64_t birth;
  uint64_t cpu;
};

/* Zero on failure. */
struct native_times native_process_times(HANDLE process);
struct native_times native_thread_times(HANDLE thread);

/* The errno that is closest to GetLastError(). */
int native_errno(void);

#endif
