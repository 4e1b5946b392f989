#include "runtime/hooks/windows/wait_hooks.h"

#include <windows.h>

#include "runtime/hooks/windows/python_imports.h"
#include "runtime/program_events.h"
#include "runtime/system/windows/wait_note.h"

static unsigned flags_of(DWORD timeout_ms) {
  return timeout_ms != INFINITE ? WAIT_NOTE_HAS_TIMEOUT : 0;
}

/* The main thread also waits for the event of Ctrl-C, which comes last. */
static DWORD wait_with_note(DWORD count, const HANDLE *objects, BOOL wants_all, DWORD timeout_ms,
                            BOOL is_alertable, unsigned flags) {
  DWORD usual_count = runtime_own_identity()->is_main ? 2 : 1;
  flags |= flags_of(timeout_ms) | (count > usual_count ? WAIT_NOTE_HAS_OTHER_OBJECTS : 0);
  wait_note_begin(count > 0 ? (uintptr_t)objects[0] : 0, flags);
  DWORD result = WaitForMultipleObjectsEx(count, objects, wants_all, timeout_ms, is_alertable);
  wait_note_end();
  return result;
}

static DWORD WINAPI wait_for_objects_alertably(DWORD count, const HANDLE *objects, BOOL wants_all,
                                               DWORD timeout_ms, BOOL is_alertable) {
  return wait_with_note(count, objects, wants_all, timeout_ms, is_alertable, 0);
}

static DWORD WINAPI wait_for_objects(DWORD count, const HANDLE *objects, BOOL wants_all,
                                     DWORD timeout_ms) {
  return wait_with_note(count, objects, wants_all, timeout_ms, FALSE, 0);
}

static DWORD WINAPI wait_for_shared_semaphore(DWORD count, const HANDLE *objects, BOOL wants_all,
                                              DWORD timeout_ms, BOOL is_alertable) {
  return wait_with_note(count, objects, wants_all, timeout_ms, is_alertable,
                        WAIT_NOTE_IS_MULTIPROCESSINGS);
}

/* The GIL is waited for through this one or through a condition, depending on the version. */
static DWORD WINAPI wait_for_object_alertably(HANDLE object, DWORD timeout_ms, BOOL is_alertable) {
  wait_note_begin((uintptr_t)object, flags_of(timeout_ms));
  DWORD result = WaitForSingleObjectEx(object, timeout_ms, is_alertable);
  wait_note_end();
  return result;
}

static DWORD WINAPI wait_for_object(HANDLE object, DWORD timeout_ms) {
  return wait_for_object_alertably(object, timeout_ms, FALSE);
}

static BOOL WINAPI wait_for_condition(CONDITION_VARIABLE *condition, SRWLOCK *lock,
                                      DWORD timeout_ms, ULONG flags) {
  wait_note_begin((uintptr_t)condition, flags_of(timeout_ms) | WAIT_NOTE_IS_FOR_CONDITION);
  BOOL result = SleepConditionVariableSRW(condition, lock, timeout_ms, flags);
  wait_note_end();
  return result;
}

/* The module is a DLL of its own. No thread uses it before this returns. */
static HMODULE WINAPI load_library(const wchar_t *path, HANDLE file, DWORD flags) {
  HMODULE library = LoadLibraryExW(path, file, flags);
  DWORD error = GetLastError();
  if (library != NULL && library == GetModuleHandleW(L"_multiprocessing.pyd")) {
    (void)import_table_replace(library, "WaitForMultipleObjectsEx",
                               (import_function *)wait_for_shared_semaphore);
  }
  SetLastError(error);
  return library;
}

void wait_hooks_install(void) {
  static const struct {
    const char *name;
    import_function *hook;
  } hooks[] = {
      {"LoadLibraryExW", (import_function *)load_library},
      {"SleepConditionVariableSRW", (import_function *)wait_for_condition},
      {"WaitForMultipleObjects", (import_function *)wait_for_objects},
      {"WaitForMultipleObjectsEx", (import_function *)wait_for_objects_alertably},
      {"WaitForSingleObject", (import_function *)wait_for_object},
      {"WaitForSingleObjectEx", (import_function *)wait_for_object_alertably},
  };
  for (size_t i = 0; i < sizeof(hooks) / sizeof(hooks[0]); i++) {
    (void)python_imports_replace(hooks[i].name, hooks[i].hook);
  }
}
