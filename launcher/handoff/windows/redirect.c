#include "launcher/handoff/windows/redirect.h"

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

/* `script` may be NULL. The first argument of `line` is left out. */
static wchar_t *make_line(const char *launcher, const wchar_t *script, const wchar_t *line) {
  wchar_t wide[WIDE_PATH_LENGTH];
  const wchar_t *rest = command_line_take(line, NULL, 0);
  size_t capacity = (size_t)2 * WIDE_PATH_LENGTH + wcslen(rest) + sizeof("\"\" \"\" ");
  wchar_t *made = wide_text_from_utf8(wide, WIDE_PATH_LENGTH, launcher)
                      ? calloc(capacity, sizeof(*made))
                      : NULL;
  if (made != NULL && script != NULL) {
    (void)swprintf(made, capacity, L"\"%ls\" \"%ls\" %ls", wide, script, rest);
  } else if (made != NULL) {
    (void)swprintf(made, capacity, L"\"%ls\" %ls", wide, rest);
  }
  return made;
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

/* Compares the folders too: two installations may share their files through hard links. */
static bool is_interpreter(const char *path, const char *interpreter) {
  char folders[2][PATH_SIZE];
  path_parent(folders[0], path);
  path_parent(folders[1], interpreter);
  return path_is_same_file(path, interpreter) && path_is_same_file(folders[0], folders[1]);
}

wchar_t *redirect_command(const wchar_t *program, const wchar_t *line) {
  wchar_t found[WIDE_PATH_LENGTH];
  char path[PATH_SIZE];
  if (run_plan == NULL || line == NULL || !find_program(program, line, found) ||
      !wide_text_to_utf8(path, sizeof(path), found)) {
    return NULL;
  }
  const char *interpreter = run_plan->interpreter.program;
  if (is_interpreter(path, interpreter)) {
    return make_line(run_plan->installation.launcher, NULL, line);
  }
  return installed_script_is_for(path, interpreter)
             ? make_line(run_plan->installation.launcher, found, line)
             : NULL;
}

wchar_t *redirect_worker(const char *launcher, const wchar_t *line, const wchar_t *environment) {
  static const wchar_t entry[] = L"" VENV_LAUNCHER_VARIABLE "=";
  char named[PATH_SIZE];
  for (; line != NULL && environment != NULL && *environment != L'\0';
       environment += wcslen(environment) + 1) {
    if (_wcsnicmp(environment, entry, wcslen(entry)) == 0 &&
        wide_text_to_utf8(named, sizeof(named), environment + wcslen(entry)) &&
        strcmp(named, launcher) == 0) {
      return make_line(launcher, NULL, line);
    }
  }
  return NULL;
}
