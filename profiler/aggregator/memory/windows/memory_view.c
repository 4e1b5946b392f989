#include "profiler/aggregator/memory/memory_view.h"

#include <windows.h>

#include <psapi.h>

/* There is no fork, so what a process has committed is its own. The rest of its working set is
 * taken for libraries and mapped files. */
bool memory_view_resident(uint32_t pid, struct resident_reading *reading) {
  HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid);
  if (process == NULL) {
    return false;
  }
  PROCESS_MEMORY_COUNTERS counters = {.cb = sizeof(counters)};
  bool is_read = K32GetProcessMemoryInfo(process, &counters, sizeof(counters)) != 0;
  CloseHandle(process);
  uint64_t bytes = counters.WorkingSetSize;
  uint64_t own_bytes = counters.PagefileUsage < bytes ? counters.PagefileUsage : bytes;
  *reading = (struct resident_reading){.anonymous_bytes = own_bytes,
                                       .mapped_bytes = bytes - own_bytes,
                                       .high_bytes = counters.PeakWorkingSetSize};
  return is_read && bytes > 0;
}

bool memory_view_sharing(uint32_t pid, struct sharing_reading *reading) {
  (void)pid;
  (void)reading;
  return false;
}

uint64_t memory_view_faulted_bytes(uint32_t pid) {
  (void)pid;
  return 0;
}

/* Windows has neither signals nor an out-of-memory killer. */
uint32_t memory_view_fatal_signal(uint32_t pid, run_pipe_t pipe) {
  (void)pid;
  (void)pipe;
  return 0;
}

uint64_t memory_view_kill_count(void) {
  return 0;
}
