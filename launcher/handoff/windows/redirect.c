#include "launcher/handoff/windows/redirect.h"

#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

#include "launcher/handoff/handoff.h"
#include "launcher/plan/windows/installed_script.h"
#include "launcher/plan/windows/path_search.h"
#include "launcher/plan/windows/python_home.h"
#include "profiler/system/windows/command_line.h"
#include "profiler/system/windows/wide_text.h"

static const struct plan *run_plan;

void handoff_to_children(const struct plan *plan) {
  run_plan = plan;
}

/* `interpreter` and `script` may be NULL. The first argument of `line` is left out. */
static wchar_t *make_line(const char *launcher, const char *interpreter, const char *script,
                          const wchar_t *line) {
  char start[4 * PATH_SIZE];
  int length = snprintf(start, sizeof(start), "\"%s\" ", launcher);
  if (interpreter != NULL) {
    length += snprintf(start + length, sizeof(start) - (size_t)length, "\"--prof-python=%s\" ",
                       interpreter);
  }
  if (script != NULL) {
    length += snprintf(start + length, sizeof(start) - (size_t)length, "\"%s\" ", script);
  }
  const wchar_t *rest = command_line_take(line, NULL, 0);
  size_t capacity = (size_t)length + wcslen(rest) + 1;
  wchar_t *made = calloc(capacity, sizeof(*made));
  if (made != NULL && wide_text_from_utf8(made, capacity, start)) {
    wmemcpy(made + wcslen(made), rest, wcslen(rest) + 1);
    return made;
  }
  free(made);
  return NULL;
}

/* Finds the program as CreateProcessW would. */
static bool find_program(const wchar_t *program, const wchar_t *line,
                         wchar_t found[WIDE_PATH_LENGTH]) {
  if (program != NULL) {
    DWORD length = GetFullPathNameW(program, WIDE_PATH_LENGTH, found, NULL);
    return length > 0 && length < WIDE_PATH_LENGTH;
  }
  wchar_t name[WIDE_PATH_LENGTH];
  (void)command_line_take(line, name, WIDE_PATH_LENGTH);
  return path_search(NULL, name, L".exe", found);
}

static bool is_interpreter(const char *path) {
  char home[PATH_SIZE];
  if (_stricmp(path_last_part(path), "python.exe") != 0 || !path_is_program(path)) {
    return false;
  }
  python_home_find(home, path);
  return python_home_minor(home) != 0;
}

wchar_t *redirect_command(const wchar_t *program, const wchar_t *line) {
  wchar_t found[WIDE_PATH_LENGTH];
  char path[PATH_SIZE];
  if (run_plan == NULL || line == NULL || !find_program(program, line, found) ||
      !wide_text_to_utf8(path, sizeof(path), found)) {
    return NULL;
  }
  const char *launcher = run_plan->installation.launcher;
  if (is_interpreter(path)) {
    return make_line(launcher, path, NULL, line);
  }
  struct installed_script script;
  bool is_script = installed_script_read(&script, path) &&
                   (is_interpreter(script.interpreter) ||
                    path_is_same_file(script.interpreter, run_plan->interpreter.program));
  return is_script ? make_line(launcher, script.interpreter, script.file, line) : NULL;
}

wchar_t *redirect_worker(const char *launcher, const wchar_t *line, const wchar_t *environment) {
  static const wchar_t entry[] = L"" VENV_LAUNCHER_VARIABLE "=";
  char named[PATH_SIZE];
  for (; line != NULL && environment != NULL && *environment != L'\0';
       environment += wcslen(environment) + 1) {
    if (_wcsnicmp(environment, entry, wcslen(entry)) == 0 &&
        wide_text_to_utf8(named, sizeof(named), environment + wcslen(entry))) {
      if (strcmp(named, launcher) == 0) {
        return make_line(launcher, NULL, NULL, line);
      }
      return run_plan != NULL && is_interpreter(named) ? make_line(launcher, named, NULL, line)
                                                       : NULL;
    }
  }
  return NULL;
}
