#include "profiler/system/process_info.h"

#include "profiler/system/windows/native_api.h"

#include <winternl.h>

/* PROCESS_BASIC_INFORMATION, whose last field the toolchains name differently. */
struct basic_information {
  void *unused[5];
  ULONG_PTR parent_pid;
};

/* Wine gives this as the birth of a process that is still being loaded. A reading with it would
 * count as another process than all later ones. */
#define WINE_UNSET_BIRTH UINT64_C(0x5555555555555555)

static HANDLE open_process(uint32_t pid) {
  return OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, FALSE, pid);
}

/* Windows goes on reporting a parent's pid after that parent has ended, even when another process
 * has taken the pid. */
static uint32_t find_parent(HANDLE process, uint64_t birth) {
  struct basic_information basic;
  if (NtQueryInformationProcess(process, ProcessBasicInformation, &basic, sizeof(basic), NULL) <
      0) {
    return 0;
  }
  HANDLE parent = open_process((uint32_t)basic.parent_pid);
  bool is_another = parent != NULL && native_process_times(parent).birth > birth;
  if (parent != NULL) {
    CloseHandle(parent);
  }
  return is_another ? 0 : (uint32_t)basic.parent_pid;
}

bool process_info_read(uint32_t pid, struct process_info *info) {
  if (pid == PROCESS_INFO_SELF) {
    pid = GetCurrentProcessId();
  }
  HANDLE process = open_process(pid);
  if (process == NULL) {
    return false;
  }
  uint64_t birth = native_process_times(process).birth;
  bool has_ended = WaitForSingleObject(process, 0) == WAIT_OBJECT_0;
  *info = (struct process_info){.pid = pid,
                                .parent_pid = find_parent(process, birth),
                                .birth = birth,
                                .state = has_ended ? PROCESS_STATE_DEAD : PROCESS_STATE_RUNNABLE};
  CloseHandle(process);
  return birth != WINE_UNSET_BIRTH;
}

bool process_info_read_user(uint32_t pid, uint32_t *user) {
  (void)pid;
  *user = 0;
  return false;
}
