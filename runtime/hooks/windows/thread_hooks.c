/* The runtime is a DLL, so the system tells it of each new thread, on that thread. */
#include <windows.h>

#include "runtime/hooks/hooks.h"
#include "runtime/hooks/windows/python_imports.h"
#include "runtime/program_events.h"
#include "runtime/system/hidden_thread.h"
#include "runtime/system/windows/system_call.h"
#include "runtime/system/windows/wait_note.h"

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

/* The GIL is waited for through one of these two, depending on the version. */
static DWORD WINAPI wait_for_object(HANDLE object, DWORD timeout_ms, BOOL is_alertable) {
  wait_note_leave((uintptr_t)object);
  DWORD result = WaitForSingleObjectEx(object, timeout_ms, is_alertable);
  wait_note_leave(0);
  return result;
}

static BOOL WINAPI wait_for_condition(CONDITION_VARIABLE *condition, SRWLOCK *lock,
                                      DWORD timeout_ms, ULONG flags) {
  wait_note_leave((uintptr_t)condition);
  BOOL result = SleepConditionVariableSRW(condition, lock, timeout_ms, flags);
  wait_note_leave(0);
  return result;
}

bool hooks_watch_threads(void) {
  (void)python_imports_replace("WaitForSingleObjectEx", (import_function *)wait_for_object);
  (void)python_imports_replace("SleepConditionVariableSRW", (import_function *)wait_for_condition);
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
