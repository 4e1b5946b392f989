/* Where profpython.exe continues, once it has loaded the interpreter. */
#include "launcher/handoff/windows/runtime_library.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "launcher/embed/embed.h"
#include "launcher/handoff/command.h"
#include "launcher/handoff/windows/redirect.h"
#include "launcher/plan/windows/path_search.h"
#include "launcher/plan/windows/python_home.h"
#include "profiler/system/windows/command_line.h"
#include "profiler/system/windows/wide_text.h"
#include "runtime/hooks/windows/process_hooks.h"
#include "runtime/hooks/windows/python_imports.h"
#include "runtime/hooks/windows/spawn_function.h"
#include "runtime/program_events.h"
#include "runtime/python/python_build.h"
#include "runtime/system/console.h"

__declspec(dllexport) runtime_library_entry profpython_run;

static struct plan plan;
static spawn_function *next_spawn;

/* CreateProcessW searches for a bare name first beside the running program. Under stock Python that
 * would be python.exe, so its folder is searched here. */
static bool find_beside_interpreter(const wchar_t *line, wchar_t found[WIDE_PATH_LENGTH]) {
  char home[PATH_SIZE];
  wchar_t folder[WIDE_PATH_LENGTH];
  wchar_t name[WIDE_PATH_LENGTH];
  (void)command_line_take(line, name, WIDE_PATH_LENGTH);
  if (wcspbrk(name, L"\\/:") != NULL) {
    return false;
  }
  python_home_find(home, plan.interpreter.program);
  return wide_text_from_utf8(folder, WIDE_PATH_LENGTH, home) &&
         path_search(folder, name, L".exe", found);
}

static BOOL WINAPI spawn(const wchar_t *program, wchar_t *line, SECURITY_ATTRIBUTES *process_access,
                         SECURITY_ATTRIBUTES *thread_access, BOOL inherits, DWORD flags,
                         void *environment, const wchar_t *folder, STARTUPINFOW *startup,
                         PROCESS_INFORMATION *child) {
  wchar_t beside[WIDE_PATH_LENGTH];
  if (program == NULL && line != NULL && find_beside_interpreter(line, beside)) {
    program = beside;
  }
  /* The interpreter always passes the environment in UTF-16. */
  wchar_t *redirected = redirect_worker(plan.installation.launcher, line, environment);
  if (redirected == NULL) {
    redirected = redirect_command(program, line);
  }
  BOOL is_started = next_spawn(redirected != NULL ? NULL : program,
                               redirected != NULL ? redirected : line, process_access,
                               thread_access, inherits, flags, environment, folder, startup, child);
  DWORD error = GetLastError();
  free(redirected);
  SetLastError(error);
  return is_started;
}

/* Runs just before the system's handler, which ends the process. */
static BOOL WINAPI before_default_handler(DWORD event) {
  if (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT || event == CTRL_CLOSE_EVENT) {
    process_hooks_before_exit();
  }
  return FALSE;
}

int profpython_run(const struct plan *given, void *interpreter) {
  plan = *given;
  console_remember();
  enum python_support support = python_build_open(interpreter);
  if (plan.options.wants_version) {
    plan_print_version(&plan, true, python_build_version());
  }
  if (support != PYTHON_SUPPORTED) {
    embed_decline(&plan);
    plan.arguments[0] = plan.interpreter.program;
    command_become(plan.arguments);
  }
  if (plan.role == PLAN_STAND_ASIDE) {
    plan.role = PLAN_RECORD_NOTHING;
    memcpy(plan.installation.launcher, plan.interpreter.program, PATH_SIZE);
  } else {
    next_spawn =
        (spawn_function *)python_imports_replace("CreateProcessW", (import_function *)spawn);
  }
  /* The handler that is added first runs last, and only if no handler of the program takes the
   * event. */
  (void)SetConsoleCtrlHandler(before_default_handler, TRUE);
  int status = embed_run(&plan);
  runtime_note_exit_status((uint32_t)status);
  return status;
}
