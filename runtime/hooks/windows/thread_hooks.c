/* The runtime is a DLL, so the system tells it of each new thread, on that thread. */
#include <windows.h>

#include "runtime/hooks/hooks.h"
#include "runtime/hooks/windows/wait_hooks.h"
#include "runtime/program_events.h"
#include "runtime/system/hidden_thread.h"
#include "runtime/system/windows/system_call.h"

BOOL WINAPI DllMain(HINSTANCE library, DWORD reason, void *reserved);

static DWORD end_slot = FLS_OUT_OF_INDEXES;

static void *own_mark(void) {
  return (void *)(uintptr_t)GetCurrentThreadId();
}

/* Unlike DllMain, this runs while thread-local variables are still there. It also runs for a fiber
 * that another thread deletes, and as the process exits, when a killed thread may hold the lock. */
static void WINAPI end_thread(void *mark) {
  if (mark == own_mark() && hidden_thread_exists()) {
    runtime_end_thread();
  }
}

bool hooks_watch_threads(void) {
  wait_hooks_install();
  system_calls_find();
  end_slot = FlsAlloc(end_thread);
  return end_slot != FLS_OUT_OF_INDEXES;
}

void hooks_watch_caller(void) {
  (void)FlsSetValue(end_slot, own_mark());
}

BOOL WINAPI DllMain(HINSTANCE library, DWORD reason, void *reserved) {
  (void)library;
  (void)reserved;
  if (reason == DLL_THREAD_ATTACH && !hidden_thread_is_caller()) {
    struct sampled_thread *thread = runtime_reserve_thread((struct thread_launch){0});
    if (thread != NULL) {
      runtime_begin_thread(thread);
    }
  }
  return TRUE;
}
