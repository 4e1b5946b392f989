#include "launcher/plan/layout.h"

#include <stdio.h>
#include <string.h>
#include <windows.h>

#include "launcher/build_settings.h"
#include "launcher/plan/windows/path_search.h"
#include "launcher/plan/windows/python_home.h"
#include "profiler/system/windows/wide_text.h"

#define BLANKS " \t\r\n"

/* The value, if the line is "key = value". Otherwise NULL. */
static const char *value_in(char *line, const char *key) {
  size_t length = strlen(line);
  while (length > 0 && strchr(BLANKS, line[length - 1]) != NULL) {
    line[--length] = '\0';
  }
  line += strspn(line, BLANKS);
  if (_strnicmp(line, key, strlen(key)) != 0) {
    return NULL;
  }
  line += strlen(key) + strspn(line + strlen(key), BLANKS);
  return *line == '=' ? line + 1 + strspn(line + 1, BLANKS) : NULL;
}

static bool read_setting(const char *venv, const char *key, char value[PATH_SIZE]) {
  char line[PATH_SIZE];
  wchar_t path[WIDE_PATH_LENGTH];
  path_join(line, venv, "pyvenv.cfg");
  FILE *file = wide_text_from_utf8(path, WIDE_PATH_LENGTH, line) ? _wfopen(path, L"rbN") : NULL;
  if (file == NULL) {
    return false;
  }
  const char *found = NULL;
  while (found == NULL && fgets(line, sizeof(line), file) != NULL) {
    found = value_in(line, key);
  }
  (void)fclose(file);
  return found != NULL && snprintf(value, PATH_SIZE, "%s", found) > 0;
}

void python_home_find(char home[PATH_SIZE], const char *program) {
  char venv[PATH_SIZE];
  path_parent(home, program);
  path_parent(venv, home);
  (void)read_setting(venv, "home", home);
}

static bool holds_library(const char *folder) {
  char library[PATH_SIZE];
  path_join(library, folder, BUILD_PYTHON_LIBRARY);
  return path_exists(library);
}

/* A venv whose home is gone is taken to fit, so that it gets the later message that says what is
 * missing. */
bool layout_venv_fits(const char *venv) {
  char home[PATH_SIZE];
  return !read_setting(venv, "home", home) || !path_is_folder(home) || holds_library(home);
}

void layout_venv_program(char program[PATH_SIZE], const char *venv) {
  path_join(program, venv, "Scripts\\python.exe");
}

/* After `pip install --user` only PATH leads to the interpreter. */
void layout_installed_program(char program[PATH_SIZE], const char *commands_folder) {
  wchar_t found[WIDE_PATH_LENGTH];
  path_parent(program, commands_folder);
  if (!holds_library(program)) {
    bool is_found = path_search(_wgetenv(L"PATH"), L"" BUILD_PYTHON_LIBRARY, NULL, found);
    (void)wide_text_to_utf8(program, PATH_SIZE, is_found ? found : L"");
    path_parent(program, program);
  }
  path_join(program, program, "python.exe");
}
