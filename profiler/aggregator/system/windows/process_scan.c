#include "profiler/aggregator/system/process_scan.h"

#include <stdlib.h>

#include "profiler/system/clock.h"
#include "profiler/system/windows/native_api.h"

#include <winternl.h>

enum {
  FIRST_LIST_BYTES = 512 * 1024,
  MAX_LIST_BYTES = 64 * 1024 * 1024,
};

/* The start of SYSTEM_PROCESS_INFORMATION, of which MSVC's header hides the birth. */
struct listed_process {
  ULONG next_offset;
  ULONG thread_count;
  uint64_t unused[3];
  uint64_t birth;
  uint64_t times[2];
  UNICODE_STRING name;
  LONG priority;
  ULONG_PTR pid;
};

void process_scan_init(struct process_scan *scan, uint32_t root_pid, uint64_t start_us) {
  FILETIME now;
  uint64_t age_us = clock_monotonic_us() - start_us;
  GetSystemTimeAsFileTime(&now);
  *scan = (struct process_scan){.first_birth = filetime_units(now) - age_us * FILETIME_UNITS_PER_US,
                                .first_pid = root_pid};
}

/* The caller frees the list, which is NULL on failure. */
static char *list_processes(void) {
  for (ULONG size = FIRST_LIST_BYTES; size <= MAX_LIST_BYTES; size *= 2) {
    char *list = malloc(size);
    if (list == NULL || NtQuerySystemInformation(SystemProcessInformation, list, size, NULL) >= 0) {
      return list;
    }
    free(list);
  }
  return NULL;
}

void process_scan_visit(const struct process_scan *scan, process_scan_visitor visit,
                        void *context) {
  char *list = list_processes();
  for (const char *entry = list; entry != NULL;) {
    const struct listed_process *process = (const void *)entry;
    struct process_info info;
    if (process->birth >= scan->first_birth && process->pid != PROCESS_INFO_SELF &&
        process_info_read((uint32_t)process->pid, &info) && info.state != PROCESS_STATE_DEAD) {
      visit(context, &info);
    }
    entry = process->next_offset != 0 ? entry + process->next_offset : NULL;
  }
  free(list);
}

/* Nothing cheaper than the list tells whether there is a new process. */
void process_scan_visit_new(struct process_scan *scan, process_scan_visitor visit, void *context) {
  process_scan_visit(scan, visit, context);
}

/* That would take reading a stranger's memory, which virus scanners take for an attack. */
bool process_scan_has_variable(uint32_t pid, const char *name, struct record_bytes part) {
  (void)pid;
  (void)name;
  (void)part;
  return false;
}
