#include "runtime/system/thread_identity.h"

#include <windows.h>

#include "profiler/system/process_info.h"

void thread_identity_of_caller(struct thread_identity *thread, size_t stack_size) {
  /* The runtime starts on the main thread, before it has any other. */
  static DWORD main_id;
  DWORD id = GetCurrentThreadId();
  if (main_id == 0) {
    main_id = id;
  }
  ULONG_PTR bottom;
  ULONG_PTR top;
  GetCurrentThreadStackLimits(&bottom, &top);
  (void)stack_size;
  *thread = (struct thread_identity){.native_id = id,
                                     .handle = id,
                                     .stack_top = top,
                                     .stack_size = top - bottom,
                                     .is_main = id == main_id};
}

bool thread_identity_is_caller(const struct thread_identity *thread) {
  return !thread->is_foreign && thread->native_id == GetCurrentThreadId();
}

uint32_t thread_identity_process_id(void) {
  return GetCurrentProcessId();
}

uint32_t thread_identity_parent_process_id(void) {
  struct process_info self;
  return process_info_read(PROCESS_INFO_SELF, &self) ? self.parent_pid : 0;
}
