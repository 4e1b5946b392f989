/* profpython.exe loads the interpreter's DLL by its path, and then the runtime, which looks up what
 * it needs in that DLL. */
#include "launcher/handoff/handoff.h"

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#include "launcher/build_settings.h"
#include "launcher/handoff/command.h"
#include "launcher/handoff/windows/runtime_library.h"
#include "launcher/handoff/windows/wrapper.h"
#include "launcher/message.h"
#include "launcher/plan/windows/python_home.h"
#include "profiler/system/windows/wide_text.h"

enum {
  NAME_SIZE = 32
};

/* NULL if the system refuses it. */
static HMODULE load(const char *folder, const char *name) {
  char path[PATH_SIZE];
  wchar_t wide[WIDE_PATH_LENGTH];
  path_join(path, folder, name);
  if (!path_exists(path)) {
    message_fail("%s is missing from %s; reinstall Python or profpython", name, folder);
  }
  (void)wide_text_from_utf8(wide, WIDE_PATH_LENGTH, path);
  return LoadLibraryExW(wide, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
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

/* One installation may hold a free-threaded interpreter beside the usual one. A venv of the former
 * has an executable that is named for it. */
static void name_library(char name[NAME_SIZE], const char *home, const char *program) {
  char folder[PATH_SIZE];
  unsigned minor = python_home_minor(home);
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

/* As for a 32-bit Python. */
static _Noreturn void return_to_stock(struct plan *plan) {
  if (plan->options.wants_version) {
    plan_print_version(plan, true, "");
  }
  if (plan->role == PLAN_START_RUN) {
    message_warn("cannot load the DLL of %s (error %lu). Running without the profiler",
                 plan->interpreter.program, GetLastError());
  }
  plan->arguments[0] = plan->interpreter.program;
  command_become(plan->arguments);
}

void handoff_make_plan(struct plan *plan, char **arguments) {
  plan->interpreter.wrapper_count = wrapper_depth();
  plan_make(plan, arguments);
  if (plan->interpreter.wrapper_count > 0) {
    plan->role = PLAN_STAND_ASIDE;
  }
}

_Noreturn void handoff_send(struct plan *plan) {
  char home[PATH_SIZE];
  if (plan->interpreter.source != INTERPRETER_OF_PARENT) {
    wrapper_resolve(&plan->interpreter);
  }
  python_home_find(home, plan->interpreter.program);
  search_home(home);
  char library[NAME_SIZE];
  name_library(library, home, plan->interpreter.program);
  HMODULE interpreter = load(home, library);
  if (interpreter == NULL) {
    return_to_stock(plan);
  }
  HMODULE runtime = load(plan->installation.private_folder, BUILD_RUNTIME_FILE);
  void (*entry)(void) =
      runtime != NULL ? (void (*)(void))GetProcAddress(runtime, RUNTIME_LIBRARY_ENTRY) : NULL;
  if (entry == NULL) {
    message_fail("cannot load " BUILD_RUNTIME_FILE "; reinstall profpython");
  }
  exit(((runtime_library_entry *)entry)(plan, interpreter));
}
