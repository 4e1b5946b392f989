#include "runtime/attach/search/target_obstacle.h"

#include <stdio.h>
#include <windows.h>

bool target_obstacle_explain_absence(uint32_t pid, char *text, size_t size) {
  HANDLE thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, pid);
  if (thread != NULL) {
    (void)snprintf(text, size, "%u is a thread of process %lu; give that pid", pid,
                   GetProcessIdOfThread(thread));
    CloseHandle(thread);
    return true;
  }
  HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, pid);
  if (process != NULL) {
    (void)snprintf(text, size, "process %u has ended; give the pid of a running Python", pid);
    CloseHandle(process);
  }
  return process != NULL;
}

void target_obstacle_explain_refusal(uint32_t pid, char *text, size_t size) {
  (void)snprintf(text, size,
                 "may not read process %u: it belongs to another user, is elevated or is "
                 "protected; run this as an administrator",
                 pid);
}
