#include "profiler/aggregator/system/process_list.h"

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

void process_list_init(struct process_list *list, uint32_t root_pid, uint64_t start_us) {
  FILETIME now;
  uint64_t age_us = clock_monotonic_us() - start_us;
  GetSystemTimeAsFileTime(&now);
  *list = (struct process_list){.first_birth = filetime_units(now) - age_us * FILETIME_UNITS_PER_US,
                                .first_pid = root_pid};
}

void process_list_init_from(struct process_list *list, const struct process_info *root) {
  *list = (struct process_list){.first_birth = root->birth, .first_pid = root->pid};
}

/* The caller frees the list, which is NULL on failure. */
static char *list_processes(void) {
  for (ULONG size = FIRST_LIST_BYTES; size <= MAX_LIST_BYTES; size *= 2) {
    char *entries = malloc(size);
    if (entries == NULL ||
        NtQuerySystemInformation(SystemProcessInformation, entries, size, NULL) >= 0) {
      return entries;
    }
    free(entries);
  }
  return NULL;
}

void process_list_visit(const struct process_list *list, process_list_visitor visit,
                        void *context) {
  char *entries = list_processes();
  for (const char *entry = entries; entry != NULL;) {
    const struct listed_process *process = (const void *)entry;
    struct process_info info;
    if (process->birth >= list->first_birth && process->pid != PROCESS_INFO_SELF &&
        process_info_read((uint32_t)process->pid, &info) && info.state != PROCESS_STATE_DEAD) {
      visit(context, &info);
    }
    entry = process->next_offset != 0 ? entry + process->next_offset : NULL;
  }
  free(entries);
}

/* Nothing cheaper than the list tells whether there is a new process. */
void process_list_visit_new(struct process_list *list, process_list_visitor visit, void *context) {
  process_list_visit(list, visit, context);
}

/* Reading another process's environment takes reading its memory, which virus scanners take for an
 * attack. */
bool process_list_has_variable(uint32_t pid, const char *name, struct record_bytes part) {
  (void)pid;
  (void)name;
  (void)part;
  return false;
}
