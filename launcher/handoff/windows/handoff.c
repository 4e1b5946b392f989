/* A program that imports python3X.dll fails to start, without a message, if the system cannot find
 * that DLL. So profpython.exe loads it by its path, and then loads the runtime, which imports
 * it. */
#include "launcher/handoff/handoff.h"

#include <stdlib.h>
#include <windows.h>

#include "launcher/build_settings.h"
#include "launcher/handoff/windows/runtime_library.h"
#include "launcher/message.h"
#include "launcher/plan/windows/python_home.h"
#include "profiler/system/windows/wide_text.h"

static HMODULE load(const char *folder, const char *name) {
  char path[PATH_SIZE];
  wchar_t wide[WIDE_PATH_LENGTH];
  path_join(path, folder, name);
  if (!path_exists(path)) {
    message_fail("%s is missing from %s; reinstall Python or profpython", name, folder);
  }
  (void)wide_text_from_utf8(wide, WIDE_PATH_LENGTH, path);
  HMODULE library = LoadLibraryExW(wide, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
  if (library == NULL) {
    message_fail("cannot load %s, or a DLL that it needs (error %lu)", path, GetLastError());
  }
  return library;
}

/* Extension modules expect to find the DLLs beside python.exe, which is usually the running
 * program. */
static void search_home(const char *home) {
  wchar_t wide[WIDE_PATH_LENGTH];
  if (wide_text_from_utf8(wide, WIDE_PATH_LENGTH, home)) {
    (void)AddDllDirectory(wide);
  }
}

_Noreturn void handoff_send(const struct plan *plan) {
  char home[PATH_SIZE];
  python_home_find(home, plan->interpreter.program);
  search_home(home);
  (void)load(home, BUILD_PYTHON_LIBRARY);
  HMODULE runtime = load(plan->installation.private_folder, BUILD_RUNTIME_FILE);
  void (*entry)(void) = (void (*)(void))GetProcAddress(runtime, RUNTIME_LIBRARY_ENTRY);
  if (entry == NULL) {
    message_fail(BUILD_RUNTIME_FILE " is not profpython's; reinstall profpython");
  }
  exit(((runtime_library_entry *)entry)(plan));
}
