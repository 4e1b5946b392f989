/* profpython.exe loads the interpreter's DLL by its path, and then the runtime, which looks up what
 * it needs in that DLL. */
#include "launcher/handoff/handoff.h"

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#include "launcher/build_settings.h"
#include "launcher/handoff/windows/runtime_library.h"
#include "launcher/message.h"
#include "launcher/plan/windows/python_home.h"
#include "profiler/system/windows/wide_text.h"

enum {
  NAME_SIZE = 32
};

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

static bool is_in(const char *folder, const char *name) {
  char path[PATH_SIZE];
  path_join(path, folder, name);
  return path_exists(path);
}

/* The minor version of the interpreter's DLL in `home`. Beside that lies python3.dll, which has
 * none. */
static unsigned find_minor(const char *home) {
  char pattern[PATH_SIZE];
  wchar_t wide[WIDE_PATH_LENGTH];
  WIN32_FIND_DATAW file;
  unsigned minor = 0;
  path_join(pattern, home, "python3*.dll");
  (void)wide_text_from_utf8(wide, WIDE_PATH_LENGTH, pattern);
  HANDLE search = FindFirstFileW(wide, &file);
  if (search == INVALID_HANDLE_VALUE) {
    return 0;
  }
  do {
    minor = wcstoul(file.cFileName + wcslen(L"python3"), NULL, 10);
  } while (minor == 0 && FindNextFileW(search, &file));
  (void)FindClose(search);
  return minor;
}

/* One installation may hold a free-threaded interpreter beside the usual one. A venv of the former
 * has an executable that is named for it. */
static void name_library(char name[NAME_SIZE], const char *home, const char *program) {
  char folder[PATH_SIZE];
  unsigned minor = find_minor(home);
  path_parent(folder, program);
  (void)snprintf(name, NAME_SIZE, "python3.%ut.exe", minor);
  bool wants_free_threading = strcmp(folder, home) != 0 && is_in(folder, name);
  (void)snprintf(name, NAME_SIZE, "python3%ut.dll", minor);
  bool has_free_threading = is_in(home, name);
  (void)snprintf(name, NAME_SIZE, minor != 0 ? "python3%u.dll" : "python3*.dll", minor);
  if (has_free_threading && (wants_free_threading || !is_in(home, name))) {
    (void)snprintf(name, NAME_SIZE, "python3%ut.dll", minor);
  }
}

_Noreturn void handoff_send(const struct plan *plan) {
  char home[PATH_SIZE];
  python_home_find(home, plan->interpreter.program);
  search_home(home);
  char library[NAME_SIZE];
  name_library(library, home, plan->interpreter.program);
  HMODULE interpreter = load(home, library);
  HMODULE runtime = load(plan->installation.private_folder, BUILD_RUNTIME_FILE);
  void (*entry)(void) = (void (*)(void))GetProcAddress(runtime, RUNTIME_LIBRARY_ENTRY);
  if (entry == NULL) {
    message_fail(BUILD_RUNTIME_FILE " is not profpython's; reinstall profpython");
  }
  exit(((runtime_library_entry *)entry)(plan, interpreter));
}
